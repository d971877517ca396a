"""Tables as spreadsheets and data tools write them, each with the value that it must give."""

import csv
import io
import json
import logging
import random
import subprocess
import sys
import unicodedata
from datetime import datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, run_cli

from ngraph.cli.output import print_rows, say
from ngraph.exceptions import InputError, MissingExtraError
from ngraph.io import read_documents, read_table, read_text, read_texts

CASES = ROOT / "tests" / "cases" / "tables"
FRENCH = "Où est mon colis ? Je veux être remboursé, c'est très long"


@pytest.fixture
def write(tmp_path, caplog):
    caplog.set_level(logging.INFO, "ngraph")

    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.ngraph"
    run_cli("train", CASES / "float-labels-train.parquet", "--output", path)
    return path


def json_lines(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.mark.parametrize("name", ["parquet-binary-strings.parquet", "parquet-part-folder"])
def test_parquet_as_other_tools_write_it(name):
    assert read_texts(CASES / name).labels == ["livraison", "livraison", "remboursé", "remboursé"]
    assert read_documents(CASES / name)[0].text == "Où est mon colis ?"


def test_parquet_parts_keep_their_order_and_their_partitions(tmp_path):
    for label, number in [("007", 10), ("007", 2), ("a%20b", 0)]:
        (folder := tmp_path / f"label={label}").mkdir(exist_ok=True)
        pq.write_table(pa.table({"text": [f"part {number}"]}), folder / f"part.{number}.parquet")
    assert read_table(tmp_path).rows == [["part 2", "007"], ["part 10", "007"], ["part 0", "a b"]]
    pq.write_table(pa.table({"other": ["x"]}), folder / "part.1.parquet")
    with pytest.raises(InputError, match="its columns are not those of"):
        read_table(tmp_path)


def test_parquet_types(tmp_path):
    cells = {
        "0.1": pa.array([0.1], pa.float32()),
        "9007199254740993": [2**53 + 1],
        "12.50": [Decimal("12.50")],
        "2024-03-04 10:00:00": pa.array([datetime(2024, 3, 4, 10)], pa.timestamp("ns")),
        '["é", null]': [["é".encode(), None]],
        "true": [True],
        "": [float("nan")],
    }
    pq.write_table(pa.table(cells), tmp_path / "types.parquet")
    table = read_table(tmp_path / "types.parquet")
    assert (table.rows, table.nested) == ([list(cells)], {'["é", null]'})


def test_parquet_without_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[parquet\]"):
        read_table(CASES / "zip-float.parquet")


@pytest.mark.parametrize("name", ["zip-float.parquet", "zip-float.jsonl"])
def test_whole_numbers_stored_as_floats_link(name):
    files = CASES / name, CASES / "zip-int.csv"
    pairs = json_lines(run_cli("link", *files, "--exact=zip", "--pairs", "--format=jsonl"))
    assert [pair["right_name"] for pair in pairs] == ["Ann Roe", "Bo Lund"]


def test_labels_stored_as_floats(model):
    assert read_texts(CASES / "float-labels-train.parquet").labels == ["1", "2", "1"]
    assert "accuracy 1.0000" in run_cli("test", model, CASES / "float-labels-test.csv").stdout


def test_spreadsheets():
    table = read_table(CASES / "xlsx-long-ids.xlsx", header=True)
    assert table.column("account") == ["1234567890123456", "1234567890123457", "4000123412341230"]
    assert table.column("share") == ["0.15", "0.2", "0.15"]
    hidden = CASES / "xlsx-hidden-first-sheet.xlsx"
    first, shown, chosen = (
        read_table(hidden, header=True, sheet=name).rows for name in (None, "Data", "Lists")
    )
    assert first == shown != chosen == [["Old Value", "Nowhere"]]


@pytest.mark.parametrize(("value", "shown_as"), [(-1e20, "yyyy-mm-dd"), (9999999999, "[h]:mm:ss")])
def test_a_date_out_of_range(tmp_path, value, shown_as):
    book = openpyxl.Workbook()
    book.active.append(["text", "when"])
    book.active.append(["hello", value])
    book.active["B2"].number_format = shown_as
    book.save(tmp_path / "dates.xlsx")
    with pytest.raises(InputError, match="out of range"):
        read_table(tmp_path / "dates.xlsx")


@pytest.mark.parametrize("header", [None, True])
def test_the_line_that_tells_excel_the_separator(header):
    table = read_table(CASES / "excel-sep-line.csv", header=header)
    assert table.columns == ["Beschreibung", "Kategorie"]
    assert table.rows[0] == ["I was charged twice for my subscription this month.", "billing"]


@pytest.mark.parametrize("seed", range(40))
def test_the_separator_of_a_file_without_a_header(write, seed):
    rng = random.Random(seed)
    words = ["so,", "well;", "a|b", "1,5", '"yes"', "it's", "two\nlines", *["plain"] * 9]
    rows = [[" ".join(rng.choices(words, k=6)), rng.choice("ab")] for _ in range(12)]
    csv.writer(stream := io.StringIO(), delimiter=",;\t|"[seed % 4]).writerows(rows)
    assert read_table(write(stream.getvalue()), header=False, needs_columns=True).rows == rows


def test_a_stray_byte_in_utf_8_is_an_error_that_names_the_line(write):
    path = CASES / "utf8-one-bad-byte-100.csv"
    lines = path.read_bytes().decode(errors="replace").split("\n")
    (number,) = (number for number, line in enumerate(lines, 1) if "\ufffd" in line)
    for read in (read_table, read_text):
        with pytest.raises(InputError, match=f"line {number}: not valid utf-8"):
            read(path)
    with pytest.raises(InputError, match="line 30002: not valid utf-8"):
        read_table(write(("text\n" + f"{FRENCH}\n" * 30_000).encode() + b"it\x92s late\n"))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FRENCH, "cp1252"),
        ("Πού είναι το δέμα μου; Θέλω να μου επιστρέψετε τα χρήματα", "cp1253"),
        ("我的包裹在哪里？我已经等了两个星期，请尽快给我退款。", "gbk"),
        ("荷物はどこですか。二週間も待っていますので、返金してください。", "shift_jis"),
        ("พัสดุของฉันอยู่ที่ไหน ฉันรอมาสองสัปดาห์แล้ว", "cp874"),
    ],
)
def test_a_code_page_is_not_taken_for_damaged_utf_8(write, caplog, text, encoding):
    assert read_text(write(text.encode(encoding))) == text
    assert "guessed the encoding" in caplog.text


@pytest.mark.parametrize("text", ["plain words", FRENCH, "Привет, мир и все люди в нём"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_wide_text_needs_its_mark_or_the_option(write, text, encoding):
    assert read_text(write(f"\ufeff{text}".encode(encoding))) == text
    assert read_text(write(f"\ufeff{text}".encode(encoding)), encoding) == text
    path = write(text.encode(encoding))
    assert read_text(path, encoding) == text
    with pytest.raises(InputError, match="give its `encoding`, such as utf-8 or utf-16-le"):
        read_text(path)


@pytest.mark.parametrize("text", ["hi", "a b c d e f", "text,label\nhello,a", "Grüße aus Köln"])
def test_stray_control_bytes_never_change_the_script(write, text):
    for stray in ["\0", "\1", "\x1b", "\x7f", "\0\0", "\0\1", "\0\x1b[0m"]:
        for place in range(len(text)):
            path = write(content := text[:place] + stray + text[place:])
            try:
                found = read_text(path)
            except InputError:
                found = read_text(path, "utf-8")
            assert found == content


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("| text | label |\n|:--|---|\n|one|a|\n|two|b|\n", "markdown.txt"),
        ("text,label\n----,-----\none,a\ntwo,b\n", "console.csv"),
        ("text\r\r\none\r\r\ntwo\r\r\n", "doubled-returns.csv"),
        ('\ufeff{"text": "one"}\n\ufeff{"text": "two"}\n', "joined.jsonl"),
        ("\ufeffone\n\ufefftwo\n", "joined.txt"),
    ],
)
def test_what_a_writer_adds_is_no_data(write, content, name):
    assert read_table(write(content, name)).column("text") == ["one", "two"]


@pytest.mark.parametrize(
    ("content", "name", "complaint"),
    [
        ('{"text": {"0": "one", "1": "two"}}', "a.json", "orient='records'"),
        ("0,1\none of them,0\ntwo more,1\nthe third,0\nand last,1\n", "a.csv", "is a header"),
        ("<table><tr><td>text</td></tr></table>", "a.xls", "is an HTML or XML file"),
    ],
)
def test_exports_that_would_be_misread_are_refused(write, content, name, complaint):
    with pytest.raises(InputError, match=complaint):
        read_table(write(content, name))


@pytest.mark.parametrize("encoding", ["utf-16", "undefined", "a\0b"])
@pytest.mark.parametrize("read", [read_table, read_text])
def test_an_encoding_that_cannot_apply(write, read, encoding):
    with pytest.raises(InputError, match="encoding"):
        read(write("text\nan odd size\n"), encoding=encoding)


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
def test_the_end_of_file_byte_of_dos_is_no_row(write, name):
    path = write("text,label\r\nhello,a\r\n\x1a", name)
    assert read_table(path).rows == [["hello", "a"]]
    assert read_text(path) == "text,label\nhello,a"


def test_lines():
    assert len(read_texts(CASES / "cr-line-ends.txt", labelled=False).texts) == 3
    assert read_text(CASES / "cr-line-ends.txt").count("\n") == 2
    data = read_texts(CASES / "fasttext-nbsp-in-label.txt")
    assert (data.labels, data.texts) == (["New\xa0York", "New\xa0Delhi"], ["big city", "big town"])


def test_several_fasttext_labels_are_a_list(write):
    table = read_table(write("__label__a one\n__label__é __label__a __label__é two\n", "a.txt"))
    assert (table.rows, table.nested) == ([["a", "one"], ['["é", "a"]', "two"]], {"label"})


def test_limits(write):
    with pytest.raises(InputError, match="line 2: over 100,000 cells"):
        read_table(write("text,label\n" + "a," * 600_000))
    with pytest.raises(InputError, match=r"line 1: .* number is too long"):
        read_table(write('{"text": ' + "1" * 5000 + "}", "a.jsonl"))


def test_a_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="Standard input is closed"):
        read_table("-")


def test_json_types_come_back_as_they_were(model):
    path = CASES / "json-types.jsonl"
    given = list(map(json.loads, path.read_text().splitlines()))
    for command in (["link"], ["predict", model, "--keep-columns", "--text-column=name"]):
        rows = json_lines(run_cli(*command, path, "--format=jsonl"))
        assert json.dumps([{key: row[key] for key in given[0]} for row in rows]) == json.dumps(
            given
        )


def test_only_what_can_call_something_is_defused(model, capsys):
    result = run_cli("predict", model, CASES / "phone-numbers.csv", "--keep-columns")
    assert [row[1:3] for row in csv.reader(result.stdout.splitlines()[1:])] == [
        ["+44 20 7946 0000", "'- my parcel is late"],
        ["+1-555-0100", "'@support cannot log in"],
    ]
    assert "before 2 cell(s)" in result.stderr
    kept, defused = ["-5%", "-1,234.50", "+1 (555) 0100", "-1e-05"], ["=1", "-A1", "+1+f(2)", "\t1"]
    print_rows(["cell"], [[cell] for cell in kept + defused], "csv")
    rows = list(csv.reader(capsys.readouterr().out.splitlines()[1:]))
    assert [cell for (cell,) in rows] == kept + [f"'{cell}" for cell in defused]


def test_redirected_output_is_utf_8(monkeypatch, write):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    say("港口 é")
    stream.flush()
    assert stream.buffer.getvalue().decode().strip() == "港口 é"


@pytest.mark.slow
def test_a_chinese_summary_under_a_windows_code_page(write, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    path = write("港口今天因为暴风雨关闭了。渡轮明天早上恢复运行。", "news.txt")
    command = [sys.executable, "-m", "ngraph", "summarize", path]
    assert "渡轮" in subprocess.run(command, capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["NFC", "NFD"])
def test_a_root_is_found_however_its_accent_is_stored(write, tmp_path, on_disk, typed):
    for name, bird in [("Köln", "geese"), ("Bonn", "goats"), ("Ulm", "goals")]:
        text = f"the miller kept three grey {bird} beside the old stone bridge"
        write(text, unicodedata.normalize(on_disk, f"{name}.txt"))
    root = unicodedata.normalize(typed, "Köln")
    tree = write(f"((Ulm)Bonn){root};", "known.nwk")
    result = run_cli("stemma", tmp_path, "--root", root, "--true-tree", tree)
    assert result.stdout.startswith("Köln")
    assert "sign similarity" in result.stdout


def test_one_path_is_one_file():
    path = CASES / "float-labels-test.csv"
    assert read_documents(str(path)) == read_documents(path) == read_documents([path])
    assert [each.text for each in read_documents(path)] == ["where is my parcel", "refund me now"]


CONSOLES = {
    "sqlcmd -s": "text,label\n----,-----\nlate parcel,a\nrefund me,b\n\n(2 rows affected)\n",
    "German": "text;label\n----;-----\nlate parcel;a\nrefund me;b\n\n(2 Zeilen betroffen)\n\n",
    "sqlcmd": (
        "Changed database context to 'shop'.\ntext         label\n------------ -----\n"
        "late parcel  a    \nrefund me    b    \n\n(2 row(s) affected)\n"
    ),
    "psql -A": "text|label\nlate parcel|a\nrefund me|b\n(2 rows)\n",
    "psql": "    text     | label \n-------------+-------\n late parcel | a\n refund me   | b\n"
    "(2 rows)\n\n",
    "R": '"text" "label"\n"1" "late parcel" "a"\n"2" "refund me" "b"\n',
    "R without row names": '"text" "label" "n"\n"late parcel" "a" 1e-04\n"refund me" "b" NA\n',
    "R with tabs": '"text"\t"label"\n"7"\t"late parcel"\t"a"\n"3"\t"refund me"\t"b"\n',
}


@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
@pytest.mark.parametrize("writer", CONSOLES)
def test_the_tables_of_sql_consoles_and_r(write, writer, name):
    table = read_table(write(CONSOLES[writer].replace("\n", "\r\n"), name))
    assert list(map(str.strip, table.column("text"))) == ["late parcel", "refund me"]
    assert list(map(str.strip, table.column("label"))) == ["a", "b"]


def test_r_escapes_quotes_but_no_backslashes(write):
    path = write('"text" "n"\n"1" "say \\"hi\\", C:\\new\nline" 1\n"2" "" 2\n', "data.txt")
    assert read_table(path).column("text") == ['say "hi", C:\\new\nline', ""]


def test_a_footer_under_one_column_is_no_text(write):
    assert read_table(write("text\n----\na\n\nb\n\n(3 rows affected)\n")).column("text") == [
        *("a", "", "b")
    ]


@pytest.mark.parametrize(
    "texts", [["a", "(2 rows)", "", "b"], ["a", "b", "(1999 remaster)"], ["a", "(9 rowdy fans)"]]
)
def test_other_brackets_are_texts(write, texts):
    assert read_table(write("\n".join(["text", *texts]))).column("text") == texts


@pytest.mark.parametrize(
    "lines",
    [
        ['"Yes" she said', '"No" "never"'],
        ['"new york" "hotel"', '"rome" "by night"'],
        ['"Apollo" 13', '"Catch" 22'],
        ["A long title", "--- --- ---", "Some words"],
        ["Chapter One", "------- ---", "It was a dark night.", "The end"],
        ["Chapter One", "------- ---"],
    ],
)
def test_prose_is_no_table_of_r_or_sql(write, lines):
    assert read_table(write("\n".join(lines), "data.txt")).column("text") == lines


@pytest.mark.parametrize(
    "content",
    [
        '"Satz" "Note"\n"1" "gut so" "a"\n"2" "nicht gut" "b"\n',
        '"Satz" "Note"\n"gut so" 1\n"nicht gut" 5\n',
        "Satz      Note\n--------- ----\ngut so    a\nnicht gut b\n",
    ],
)
def test_the_layout_shows_a_table_whose_names_are_unknown(write, content):
    table = read_table(write(content, "data.txt"), header=True)
    assert table.column("Satz") == ["gut so", "nicht gut"]


@pytest.mark.parametrize("row", ["你好世界" + " " * 7 + "a", "你好世界" + " " * 3 + "a"])
def test_wide_characters_take_one_place_or_two(write, row):
    table = read_table(write(f"text       label\n---------- -----\n{row}\nhello      b\n"))
    assert (table.column("text"), table.column("label")) == (["你好世界", "hello"], ["a", "b"])


def test_house_numbers_are_no_row_numbers(write):
    with pytest.raises(InputError, match="double quotes"):
        read_table(write("text,label\n12, High Street,a\n3, Mill Close,b\n"))


def test_a_row_that_leaves_its_fixed_columns_is_an_error(write):
    with pytest.raises(InputError, match="line 4: does not fit"):
        read_table(write("a    b\n---- --\nlate 1\nrefund me 2\n"))


def test_python_users_hear_of_guesses_and_omissions(write, caplog):
    path = write(f"label,text,\na,{FRENCH.replace(',', '')},spilt\nb,non,\n".encode("cp1252"))
    read_texts(path)
    warned = [record.message for record in caplog.records if record.levelno == logging.WARNING]
    assert len(warned) == 2
    assert "guessed the encoding" in warned[0]
    assert "nameless column" in warned[1]
