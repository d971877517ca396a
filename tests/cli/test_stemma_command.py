import csv
import json
import shutil

import networkx as nx
import pytest
from support import ROOT, run_cli, shared_file

FOLDER = ROOT / "examples" / "manuscripts"
TEXTS = {path.stem: path.read_text("utf-8") for path in sorted(FOLDER.iterdir())}


def test_the_tree_its_families_and_its_score_are_printed():
    printed = run_cli("stemma", FOLDER, "--root", "A", "--true-tree", f"{FOLDER}.nwk").stdout
    assert printed.startswith("A\n├── B\n│   ├── C\n│   └── D\n└── (lost-1)\n")
    assert printed.endswith("  2  E, F, G, H\nAverage sign similarity: 1.0000\n")


def test_exports_keep_awkward_names(tmp_path):
    shutil.copytree(FOLDER, folder := tmp_path / "copies")
    (folder / "A.txt").rename(folder / "St John's ($x^$) & co.txt")
    newick, graphml, plot = (tmp_path / name for name in ("t.nwk", "t.graphml", "t.png"))
    options = "--newick", newick, "--graphml", graphml, "--plot", plot, "--format", "newick"
    assert run_cli("stemma", folder, *options).stdout == newick.read_text()
    assert "'St John''s ($x^$) & co'" in newick.read_text()
    tree = nx.read_graphml(graphml)
    latent = {data["label"]: data["latent"] for _, data in tree.nodes(data=True)}
    assert nx.is_arborescence(tree)
    assert (latent["St John's ($x^$) & co"], latent["lost-1"]) == (False, True)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_a_table_gives_what_the_folder_gives(tmp_path):
    with (path := tmp_path / "copies.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("Siglum", "Text"), *TEXTS.items()])
    assert (
        run_cli("stemma", path, "--lmin", 5).stdout == run_cli("stemma", FOLDER, "--lmin", 5).stdout
    )


def test_a_true_tree_may_be_a_table(tmp_path):
    own = run_cli("stemma", FOLDER, "--format", "csv").stdout
    for content in (own, "A,B\nB,C\nB,D\nA,x\nx,E\nx,F\nE,H\nF,G\n"):
        (path := tmp_path / "links.csv").write_text(content)
        printed = run_cli("stemma", FOLDER, "--true-tree", path, "--format", "json").stdout
        assert json.loads(printed)["sign_similarity"] == 1


def test_files_that_differ_in_their_ending_alone_keep_it(tmp_path):
    for name in ("ms.1", "ms.2"):
        (tmp_path / name).write_text(TEXTS["A"])
    assert run_cli("stemma", tmp_path, "--format", "newick").stdout == "(ms.2:0.000000)ms.1;\n"


def test_blank_versions_are_pointed_out(tmp_path):
    for name, text in (("a", TEXTS["A"]), ("b", "\n")):
        (tmp_path / name).write_text(text)
    assert "with text, found 1" in run_cli("stemma", tmp_path, code=2).stderr
    assert "1 version(s) have no text" in run_cli("stemma", tmp_path, FOLDER).stderr


def test_fasta_records_are_versions():
    found = json.loads(run_cli("stemma", shared_file("ls_orchid.fasta"), "--format", "json").stdout)
    assert sum(node["name"].startswith("gi|") for node in found["nodes"]) == 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["A.txt"], "at least two"),
        (["A.txt", "A.txt"], "2 versions are named"),
        ([".", "--newick", "B.txt"], "also the input"),
        ([".", "--root", "Z"], "not among"),
    ],
)
def test_errors_damage_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "copies"))
    assert message in run_cli("stemma", *arguments, code=2).stderr
    assert (tmp_path / "copies" / "B.txt").read_text("utf-8") == TEXTS["B"]


def test_a_stray_file_is_pointed_out_unless_it_is_the_true_tree(tmp_path):
    shutil.copytree(FOLDER, folder := tmp_path / "copies")
    assert run_cli("stemma", folder).stderr == ""
    known = shutil.copy(f"{FOLDER}.nwk", folder / "tree.nwk")
    assert run_cli("stemma", folder).stderr == (
        "1 version(s) share almost nothing with their neighbours, so have no meaningful place; "
        "first 'tree'.\n"
    )
    printed = run_cli("stemma", folder, "--true-tree", known).stdout
    assert printed.endswith("  2  E, F, G, H\nAverage sign similarity: 1.0000\n")


def test_one_export_does_not_overwrite_another(tmp_path):
    path = tmp_path / "tree"
    result = run_cli("stemma", FOLDER, "--newick", path, "--graphml", path, code=2)
    assert "a file of their own" in result.stderr
    assert not path.exists()


def test_an_underscore_in_newick_matches_a_blank():
    case = ROOT / "tests" / "cases" / "text" / "newick-underscores"
    printed = run_cli("stemma", f"{case}-witnesses", "--true-tree", f"{case}.nwk").stdout
    assert "Average sign similarity: " in printed
