"""``ngraph stemma``"""

import os
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from ...exceptions import InputError
from ...utils.terminal import note, printable
from .. import options
from ..destinations import GRAPHML, NEWICK, check_output, check_picture, force_option
from ..output import print_json, print_rows, progress_of_steps, say

if TYPE_CHECKING:
    from ...io.named import Document
    from ...stemma import Stemma


@click.command()
@click.argument("inputs", nargs=-1, required=True, metavar="FOLDER|FILE...")
@click.option(
    "--method",
    type=click.Choice(["auto", "parsimony", "threshold", "spanning"]),
    default="auto",
    help="Where lost copies are added: where they explain, on weak links, or nowhere. auto is "
    "parsimony, or spanning if the versions differ widely.",
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    help="The similarity that joins a family. Chosen from the texts if not given.",
)
@click.option("--root", metavar="NAME", help="The version at the top; by default the most central.")
@click.option("--newick", metavar="FILE", help="Also write the tree as Newick.")
@click.option("--graphml", metavar="FILE", help="Also write the tree as GraphML.")
@click.option("--plot", metavar="FILE", help="Also draw the tree: .png, .svg or .pdf.")
@force_option
@click.option(
    "--true-tree",
    metavar="FILE",
    help="Score against a known tree: Newick, or a table of parents and children.",
)
@options.graph_options(lmin=None, dwin=1)
@options.labelled_options(options.column("name", "In a table, the versions' names."))
@options.jobs_option
@options.format_option("tree", "newick")
def stemma(
    inputs: tuple[str, ...],
    newick: str | None,
    graphml: str | None,
    plot: str | None,
    force: bool,
    true_tree: str | None,
    graph: dict[str, Any],
    reading: dict[str, Any],
    output_format: str,
    **settings: Any,
) -> None:
    """Find the family tree of the versions of a text.

    Each file is a version, named by the file without its ending; a table or a FASTA file holds
    one a row. Copies that are inferred but lost appear in brackets. Unless given, --lmin is
    chosen from the texts.

    \b
    Examples:
      ngraph stemma examples/manuscripts
      ngraph stemma examples/manuscripts --root A --plot tree.png --newick tree.nwk
      ngraph stemma examples/manuscripts --true-tree examples/manuscripts.nwk
    """
    from ...io.atomic import atomic_write
    from ...io.export import write_graphml
    from ...io.known_tree import read_tree
    from ...io.named import read_documents
    from ...stemma import build_stemma

    outputs = list(filter(None, (newick, graphml, plot)))
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError("--newick, --graphml and --plot each need a file of their own.")
    for output, kind in ((newick, NEWICK), (graphml, GRAPHML)):
        if output:
            check_output(output, kind, [*inputs, true_tree], force)
    if plot:
        from ...plot import draw_stemma
        from ...plot.canvas import save_figure

        check_picture(plot, [*inputs, true_tree], force)

    documents = read_documents(inputs, named=True, **reading)
    if true_tree and any(map(os.path.isdir, inputs)):  # it is often kept beside the versions
        answer = os.path.realpath(true_tree)
        documents = [each for each in documents if os.path.realpath(each.file) != answer]
    known = read_tree(true_tree, reading["encoding"]) if true_tree else None
    witnesses = _witnesses(documents)
    with progress_of_steps():
        result = build_stemma(witnesses, **settings, **graph)
    _point_out_strangers(result, witnesses)
    if settings["method"] == "auto" and result.method == "spanning" and len(witnesses) > 2:
        note(
            "The versions differ too widely to infer lost copies reliably, so this is their "
            'spanning tree. `method="parsimony"` infers them all the same.'
        )
    score = None if known is None else result.sign_similarity(known)

    if plot:
        save_figure(draw_stemma(result).figure, plot)
    if newick:
        with atomic_write(newick) as file:
            file.write(f"{result.to_newick()}\n".encode())
    if graphml:
        write_graphml(result.to_networkx(), graphml)
    _print(result, score, output_format)


def _witnesses(documents: list["Document"]) -> dict[str, str]:
    blank = [each.source for each in documents if not each.text.strip()]
    if (n_texts := len(documents) - len(blank)) < 2:
        raise InputError(
            f"A stemma needs at least two versions with text, found {n_texts}. Give a folder, "
            "several files, or a table with --text-column."
        )
    if blank:
        note(f"{len(blank)} version(s) have no text, so no meaningful place; first {blank[0]}.")
    # The shortest way of naming that tells all the files apart.
    for shorten in (_stem, os.path.basename, str):
        names = [
            (each.label or "").strip() or (f"row {each.row}" if each.row else shorten(each.file))
            for each in documents
        ]
        names = [unicodedata.normalize("NFC", name) for name in names]  # macOS decomposes accents
        name, n_uses = Counter(names).most_common(1)[0]
        if n_uses == 1:
            return {name: each.text for name, each in zip(names, documents, strict=True)}
    raise InputError(f"{n_uses} versions are named {name!r}. Rename one, or give --name-column.")


def _point_out_strangers(result: "Stemma", witnesses: dict[str, str]) -> None:
    """A stray file in the folder, such as notes or an earlier output, would pass for a version."""
    from ...stemma.build import UNRELATED

    links = zip(result.edges, result.similarities, strict=True)
    related = {name for edge, similarity in links if similarity >= UNRELATED for name in edge}
    if strangers := [name for name in witnesses if name not in related and witnesses[name].strip()]:
        note(
            f"{len(strangers)} version(s) share almost nothing with their neighbours, so have no "
            f"meaningful place; first {strangers[0]!r}."
        )


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path).removesuffix(".gz"))[0]


def _print(result: "Stemma", score: float | None, output_format: str) -> None:
    parents, family_of = result.parents, result.family_of
    columns = ["name", "parent", "similarity", "family", "latent"]
    rows = [
        [name, *parents.get(name, (None, None)), family_of.get(name), name not in family_of]
        for name in (result.root, *parents)
    ]
    if output_format == "json":
        nodes = [dict(zip(columns, row, strict=True)) for row in rows]
        found = {"nodes": nodes, "families": result.families, "threshold": result.threshold}
        print_json(found | ({} if score is None else {"sign_similarity": score}))
        return
    if output_format == "tree":
        say(f"{result}\n\nFamilies, at a similarity of {result.threshold:.4f}:")
        for number, names in enumerate(result.families, 1):
            say(printable(f"{number:>3}  {', '.join(names)}"))
    elif output_format == "newick":
        click.echo(result.to_newick().encode())
    else:
        print_rows(columns, rows, output_format)
    if score is not None:
        click.echo(f"Average sign similarity: {score:.4f}", err=output_format != "tree")
