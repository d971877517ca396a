"""Choosing the knowledge base, and reading the text, for the commands on meaning."""

from typing import TYPE_CHECKING, Any

import click

from . import options

if TYPE_CHECKING:
    from ..semantics import KnowledgeBase

knowledge_options = options.option_group(
    "knowledge",
    wordnet=options.spec("--wordnet", "WordNet 3.0, if not in its usual place.", metavar="FOLDER"),
    thesaurus=options.spec("--thesaurus", "Use a table of term, definition.", metavar="FILE"),
    links=options.spec("--links", "Use a table of article, link.", metavar="FILE"),
)
form_option = click.option(
    "--published",
    "form",
    is_flag=True,
    callback=lambda context, option, given: "published" if given else "default",
    help="Use the method as published.",
)


def open_knowledge(knowledge: dict[str, Any], reading: dict[str, Any]) -> "KnowledgeBase":
    if sum(path is not None for path in knowledge.values()) > 1:
        raise click.UsageError("Give only one of --wordnet, --thesaurus and --links.")
    from ..io.roles import read_pairs
    from ..semantics import LinkGraph, Thesaurus
    from ..semantics.columns import DEFINITIONS, LINKS
    from ..semantics.wordnet import open_wordnet

    if knowledge["thesaurus"] is not None:
        return Thesaurus.from_table(read_pairs(knowledge["thesaurus"], DEFINITIONS, **reading))
    if knowledge["links"] is not None:
        return LinkGraph.from_table(read_pairs(knowledge["links"], LINKS, **reading))
    return open_wordnet(knowledge["wordnet"])


def read_input(file: str, literal: bool, encoding: str | None) -> str:
    from ..io import read_text
    from ..io.named import check_is_path

    if literal:
        return file
    check_is_path(file)
    return read_text(file, encoding)
