"""Web pages, lock files and the document formats that we refuse."""

import zipfile

import pytest
from support import ROOT, run_cli

from ngraph.exceptions import InputError
from ngraph.io import read_documents, read_messages, read_table, read_text

CASES = ROOT / "tests" / "cases" / "documents"
PAGE = CASES / "markup-folder" / "page.html"


def test_html_gives_its_visible_text(tmp_path):
    text = read_text(PAGE)
    assert text.startswith("The harbour was closed")
    assert text.endswith("in the terminal.\n\nThe storm has passed & the ferry sails.")
    (tmp_path / "page").write_bytes(PAGE.read_bytes())
    for path in (PAGE, tmp_path / "page", tmp_path):
        assert read_table(path).column("text") == [text]
        assert [document.text for document in read_documents([path])] == [text]
    assert "Arial" not in run_cli("summarize", PAGE).stdout
    assert "Arial" in str(read_table(PAGE, format="lines").rows)


def test_blocks_part_words_and_inline_tags_do_not(tmp_path):
    (path := tmp_path / "A.HTM").write_bytes(
        b'<meta charset="windows-1251"><H4>\xc4\xe0</H4><!-- no --><script>a<b</script>'
        b'<tr><th>a<td>b</tr><a title="1 > 0">fer</a>ry,\n1 < 2'
    )
    assert read_text(path) == "Да\n\na b\n\nferry, 1 < 2"
    path.write_text("<article>a</article><aside title='1 > 0'>b</aside><ul><li>c</ul>d")
    assert read_text(path) == "a\n\nb\n\nc\n\nd"


def test_lock_files_are_skipped(tmp_path):
    for name in ("~$report.docx", ".~lock.report.odt#", "~WRL0001.tmp", "Thumbs.db"):
        (tmp_path / name).write_bytes(b"\x03Ann\0\0\0")
    for name in ("a.dat", "b.doc"):
        (tmp_path / name).write_text("plain text")
    assert read_table(tmp_path).column("file") == ["a.dat", "b.doc"]


def zipped(path, member, content=""):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, content)
    return path.read_bytes()


def test_other_formats_are_named_wherever_they_turn_up(tmp_path):
    scratch, word = tmp_path / "zip", (CASES / "report.docx").read_bytes()
    files = [
        ("report.docx", word, "Word"),
        ("report", word, "Word"),
        ("old.doc", b"\xd0\xcf\x11\xe0\0", "Word"),
        ("note.rtf", (CASES / "markup-folder" / "note.rtf").read_bytes(), "RTF"),
        ("paper.txt", b"%PDF-1.4\n1 0 obj\n", "PDF"),
        ("a.pptx", zipped(scratch, "ppt/presentation.xml"), "PowerPoint"),
        ("a", zipped(scratch, "mimetype", "application/vnd.oasis.opendocument.text"), "OpenDoc"),
        ("a.epub", zipped(scratch, "mimetype", "application/epub+zip"), "EPUB"),
        ("a.msg", b"\xd0\xcf\x11\xe0\0", "Outlook"),
    ]
    for number, (name, content, format) in enumerate(files):
        (folder := tmp_path / str(number)).mkdir()
        (path := folder / name).write_bytes(content)
        for read in (read_text, read_table, read_messages, lambda _: read_table(folder)):
            with pytest.raises(InputError, match=f"{name} is an? {format}.* Export it as plain"):
                list(read(path))


def test_commands_name_the_format():
    assert "note.rtf is an RTF" in run_cli("summarize", CASES / "markup-folder", code=2).stderr
    assert "a Word file" in run_cli("summarize", CASES / "report.docx", code=2).stderr
    assert "a Word file" in run_cli("compare", PAGE, CASES / "report.docx", code=2).stderr
