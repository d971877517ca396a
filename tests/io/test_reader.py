"""Files as people really save them."""

import csv
import gzip
import io
import json
import logging
import mailbox
from email.message import EmailMessage

import openpyxl
import pandas as pd
import pytest
from support import shared_file

from ngraph.io import mail_text, read_table, read_text, read_texts

TEXTS = [
    'Café, crème; et "thé"',
    "plain words here",
    "two\nlines of it",
    "#1 it's fine",
    "5 < 6 | 7",
    "the end",
]
LABELS = ["007", "NA", "None", "007", "NA", "None"]
ROWS = [["text", "label"], *map(list, zip(TEXTS, LABELS, strict=True))]


def as_csv(rows=ROWS, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return stream.getvalue()


@pytest.fixture
def write(tmp_path, caplog):
    caplog.set_level(logging.INFO, "ngraph")

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def assert_reads_clean(path, **options):
    data = read_texts(path, **options)
    assert (data.texts, data.labels) == (TEXTS, LABELS)


SAVED_AS = {
    "clean": as_csv(),
    "semicolon": as_csv(delimiter=";"),
    "tab": as_csv(delimiter="\t"),
    "all quoted": as_csv(quoting=csv.QUOTE_ALL),
    "bom": as_csv().encode("utf-8-sig"),
    "utf-16": as_csv(delimiter="\t").encode("utf-16"),
    "crlf": as_csv(lineterminator="\r\n"),
    "no final newline": as_csv()[:-1],
    "gzip": gzip.compress(as_csv().encode()),
    "title rows": "Survey, spring\n\n" + as_csv(delimiter=";"),
    "padded title rows": as_csv([["Survey", ""], ["Exported", "today"], ["", ""], *ROWS]),
    "separator line": "sep=;\n" + as_csv(delimiter=";"),
    "blank rows": as_csv([[], *ROWS[:3], [], ["", ""], *ROWS[3:], ["", ""], []]),
    "empty columns": as_csv([["", *row, "", ""] for row in ROWS]),
    "header spelling": as_csv([[" TEXT ", "Label "], *ROWS[1:]]),
    "repeated header": as_csv([*ROWS[:3], ROWS[0], *ROWS[3:]]),
    "label first, with an index": as_csv([[i or "", *row[::-1]] for i, row in enumerate(ROWS)]),
    "other names": as_csv([["v2", "v1"], *ROWS[1:]]),
    "no header": as_csv(ROWS[1:]),
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("name", ["data.csv", "data.txt"])
def test_every_form_reads_as_the_clean_file(write, form, name):
    assert_reads_clean(write(SAVED_AS[form], name))


def test_structured_formats(write, tmp_path):
    records = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    lines = "\n".join(map(json.dumps, records))
    assert_reads_clean(write(lines, "data.jsonl"))
    assert_reads_clean(write(gzip.compress(lines.encode()), "data.jsonl.gz"))
    assert_reads_clean(write(json.dumps(records, indent=1), "data.json"))
    frame = pd.DataFrame(records, dtype=object)
    frame.to_parquet(tmp_path / "data1.parquet")
    assert_reads_clean((tmp_path / "data1.parquet").rename(tmp_path / "data[1].parquet"))
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in [["A title"], [], *ROWS]:
        sheet.append(row)
    book.create_sheet("Numbers").append(["id", 7, 2.5, True])
    book.save(tmp_path / "data.xlsx")
    assert_reads_clean(tmp_path / "data.xlsx")
    numbers = read_table(tmp_path / "data.xlsx", sheet="Numbers", header=False)
    assert numbers.rows == [["id", "7", "2.5", "TRUE"]]


def test_json_values(write):
    table = read_table(write('{"a": 1, "b": null}\n{"c": ["x", 2], "b": NaN}\n', "data.jsonl"))
    assert table.columns == ["a", "b", "c"]
    assert table.rows == [["1", "", ""], ["", "", '["x", 2]']]
    assert table.nested == {"c"}


def test_a_legacy_code_page_is_named_and_can_be_overridden(write, caplog):
    text = "Привет, это обычное письмо о погоде и о работе"
    path = write(as_csv([["text", "label"], [text, "a"]]).encode("cp1251"))
    assert read_texts(path).texts == [text]
    assert "1251" in caplog.text
    assert read_texts(path, encoding="latin-1").texts == [text.encode("cp1251").decode("latin-1")]


def test_an_accent_far_down_the_file_is_read_right(write):
    path = write("text,label\n" + "only plain letters,a\n" * 20_000 + "déjà vu,b\n")
    assert read_texts(path).texts[-1] == "déjà vu"


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        (
            'text\nyes, please\nno, thanks\n"a ""b"",\nc"\n',
            "a.csv",
            ["yes, please", "no, thanks", 'a "b",\nc'],
        ),
        ('text\none\n\n""\nfour\n\n', "a.csv", ["one", "", "", "four"]),
        ("id,text\n1,one\n2,\n3\n", "a.csv", ["one", "", ""]),
        ('text\tlabel\n"open\ta\nplain\tb\nclose"\ta\n', "a.tsv", ['"open', "plain", 'close"']),
        ('text\tlabel\n"So" he said\ta\n5" nail\tb\n', "a.tsv", ['"So" he said', '5" nail']),
        ('text, label\n"a, b", x\n', "a.csv", ["a, b"]),
        ("a\rb\nc\u2028d\r\n\nlast", "a.txt", ["a\rb", "c\u2028d", "", "last"]),
        ("yes, please\nno, thanks\n", "a.txt", ["yes, please", "no, thanks"]),
        ("review\nsecond line\n", "a.txt", ["review", "second line"]),
        ("> quoted\n> again\n", "a.txt", ["> quoted", "> again"]),
        (">one first\nACGT\nac gt\n\n>two\nTT", "a.fa", ["ACGTACGT", "TT"]),
    ],
)
def test_texts_are_read_whole(write, content, name, expected):
    assert read_texts(write(content, name), labelled=False).texts == expected


def test_a_megabyte_cell(write):
    big = "word, " * 400_000
    for rows in (ROWS[:1], ROWS[1:]):
        assert read_texts(write(as_csv([*rows, [big, "NA"]]))).texts[-1] == big


def test_a_label_that_looks_like_a_column_name_loses_no_row(write):
    rows = [
        ["review" if i % 2 else "question", f"some longer text number {i}"] for i in range(1, 7)
    ]
    assert len(read_texts(write(as_csv(rows))).texts) == 6


def test_label_spellings_merge_and_unlabelled_rows_are_counted(write, caplog):
    data = read_texts(write("text,label\na,Spam\nb,spam \nc,spam\nd,spam\ne, \nf\ng,ham\n"))
    assert data.labels == ["spam"] * 4 + ["ham"]
    assert "as one class" in caplog.text
    assert "skipped 2 row(s)" in caplog.text


def test_fasttext(write):
    data = read_texts(write("__label__a some text\n\nmore text __label__b\n", "train.txt"))
    assert (data.texts, data.labels) == (["some text", "more text "], ["a", "b"])


def message(subject, body, **options):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(body, **options)
    return mail


def test_folders_and_mail(write, tmp_path):
    write("first\r\ntext\r\n".encode("utf-16"), "classes/ham/b.txt")
    write(b"\0\1", "classes/ham/.DS_Store")
    write(bytes(message("Grüße", "Körper", cte="base64")), "classes/ham/a.eml")
    mailbox.Maildir(tmp_path / "classes/spam").add(
        message("Win", "<p>a &amp; b</p>", subtype="html")
    )
    data = read_texts(tmp_path / "classes")
    assert data.texts == ["Grüße\n\nKörper", "first\ntext", "Win\n\na & b"]
    assert data.labels == ["ham", "ham", "spam"]
    assert read_texts(tmp_path / "classes/spam", labelled=False).texts == data.texts[2:]
    box = mailbox.mbox(tmp_path / "inbox")
    for number in "12":
        box.add(message(number, "body"))
    box.close()
    for path in (
        tmp_path / "inbox",
        write(gzip.compress((tmp_path / "inbox").read_bytes()), "b.gz"),
    ):
        assert read_texts(path, labelled=False).texts == ["1\n\nbody", "2\n\nbody"]


@pytest.mark.parametrize(
    "raw",
    [
        b"Content-Type: text/plain; charset=made-up\n\nthe body",
        b"Content-Type: multipart/mixed; boundary=x\n\nthe body",
        b"Subject: =?nonsense?Q?\xff?=\n\nthe body",
    ],
)
def test_broken_mail_keeps_its_body(raw):
    assert mail_text(raw).endswith("the body")


@pytest.mark.parametrize(
    ("content", "name", "options", "complaint"),
    [
        ("some words,x\nother words,y\n", "a.csv", {}, "`header=True` or `header=False`"),
        (
            "a,b,label\nsome words,more words,x\n",
            "a.csv",
            {},
            "`text_column`, one of: 1 'a', 2 'b'",
        ),
        ("text,a,b\nsome words,x,y\n", "a.csv", {}, "`label_column`"),
        ("text,text,label\na,b,x\n", "a.csv", {"text_column": "text"}, "by its number"),
        ("text,label\na,x\nb, c,y\n", "a.csv", {}, "line 3: 3 cells"),
        ('text,label\n"open,x\nb,y\n', "a.csv", {}, "line 2: broken quoting"),
        ("text,label\né,x\n".encode("cp1252"), "a.csv", {"encoding": "utf-8"}, "not valid utf-8"),
        ("text,label\n", "a.csv", {"encoding": "base64"}, "Unknown encoding"),
        (gzip.compress(as_csv().encode(), mtime=0)[:-9], "a.csv.gz", {}, "damaged gzip"),
        (bytes(range(32)) * 9, "a.csv", {}, "not look like text"),
        ('{"text": "a"}\n{"text": \n', "a.jsonl", {}, "line 2"),
        ('{"text": "a", "label": ["x"]}', "a.jsonl", {}, "needs one value"),
        ("__label__a __label__b text\n", "a.txt", {}, "needs one value"),
        ("no workbook", "a.xlsx", {}, "not a readable spreadsheet"),
        ("no parquet", "a.parquet", {}, "not a readable Parquet"),
    ],
)
def test_errors_name_the_cause(write, content, name, options, complaint):
    with pytest.raises(ValueError, match=complaint):
        read_texts(write(content, name), **options)


@pytest.mark.parametrize(
    ("name", "n_rows", "labels"),
    [
        ("spam.csv", 5572, {"ham", "spam"}),
        ("imdb_labelled.txt", 1000, {"0", "1"}),
        ("Youtube01-Psy.csv", 350, {"ham", "spam"}),
        ("opini_film_bom.csv", 200, {"negative", "positive"}),
    ],
)
def test_real_tables(name, n_rows, labels):
    data = read_texts(shared_file(name))
    assert (len(data.texts), set(data.labels)) == (n_rows, labels)
    assert read_texts(shared_file(name), labelled=False).texts == data.texts


def test_real_fasta_and_mail():
    sequences = read_table(shared_file("ls_orchid.fasta")).column("text")
    assert len(sequences) == 8
    assert set("".join(sequences)) <= set("ACGTN")
    ham, spam = (read_text(shared_file(name)) for name in ("ham.eml", "spam.eml"))
    assert ham.startswith("Re: New Sequences Window\n\n")
    assert "Received:" not in ham + spam
    assert len(spam) > 200
    assert max(map(len, spam.split())) < 72  # no line of base64 is left


PROSE = ["Where is my parcel", "Hi, I want a refund of 1,000 euros", "Thanks, that worked, bye"]


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("texts", [PROSE, ["Hi, where is my parcel today", "Ok, I want it back"]])
def test_one_column_of_sentences_is_not_cut_at_its_punctuation(write, texts, separator):
    texts = [text.replace(", ", f"{separator} ") for text in texts]
    body = "\n".join(texts)
    assert read_texts(write(body), labelled=False, header=False).texts == texts
    assert read_texts(write(f"Feedback\n{body}"), labelled=False, header=True).texts == texts


def test_a_spaced_table_is_still_a_table(write):
    table = read_table(write("Firma, Ort\nAcme, Bonn\nZeta, Ulm\n"), header=True)
    assert table.columns == ["Firma", "Ort"]


@pytest.mark.parametrize(
    "lines",
    [
        ["review"],
        ["Hello, text, bye", "and more"],
        ["Where is it", "message, email, please", "and more"],
        ["\tAn indented line", "\tand another"],
        ['{"a" is what he said'],
        ["one \x1b and", "a \0 here", *["and a good many more words than those"] * 20],
        ["```", "code", "```"],
    ],
)
def test_plain_lines_are_not_taken_for_a_table(write, lines):
    assert read_texts(write("\n".join(lines), "piped"), labelled=False).texts == lines


def test_a_header_of_one_word_in_piped_text_is_announced(write, caplog):
    assert read_texts(write("email\nWhere is it\n", "piped"), labelled=False).texts == [
        "Where is it"
    ]
    assert "took ['email'] as the header" in caplog.text


@pytest.mark.parametrize("name", ["data.csv", "piped"])
def test_a_markdown_fence_around_a_table_is_no_row(write, name):
    path = write('\n```csv\ntext,label\none,a\n"two\n```\n",b\n```\n\n', name)
    assert read_table(path).rows == [["one", "a"], ["two\n```\n", "b"]]


@pytest.mark.parametrize(
    "content", ['[\n {\n  "text": "a"\n }\n]', '{ "text": "a" }', '```json\n{"text": "a"}\n```']
)
def test_json_is_known_by_its_content(write, content):
    assert read_texts(write(content, "piped"), labelled=False).texts == ["a"]


def test_column_names_among_the_data_start_no_table(write):
    rows = [["where is it", "ship", "web"], ["by post, sms, email, or phone", "review", "email"]]
    rows += [["why so late", "ship", "web"], ["a fine thing", "review", "email"]]
    path = write(as_csv([["Frage", "Art", "Kanal"], *rows], delimiter=";"))
    assert read_table(path).rows == rows
    with pytest.raises(ValueError, match="`header=True` or `header=False`"):
        read_texts(write("write a thing about it,review\nwhere is it,ship\nrefund me,bill\n"))


def test_joined_files_with_byte_order_marks(write):
    path = write(
        b"".join(as_csv([ROWS[0], *part]).encode("utf-8-sig") for part in (ROWS[1:3], ROWS[3:]))
    )
    assert_reads_clean(path)


def test_addresses_are_no_texts_and_row_numbers_no_labels(write):
    path = write("Email,Feedback\na@b.org,where is my parcel today\n")
    assert read_texts(path, labelled=False).texts == ["where is my parcel today"]
    with pytest.raises(ValueError, match="`label_column`"):
        read_texts(write("nr,text\n1,one\n2,two\n3,three\n"))


def test_text_that_spills_into_a_nameless_column_is_pointed_out(write, caplog):
    assert read_texts(write("label,text,\na,yes, please\nb,no,\n")).texts == ["yes", "no"]
    assert "nameless column" in caplog.text


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({}, "texts from column 'text', labels from column 'label'."),
        ({"text_column": ["title", "text"]}, "labels from column 'label'."),
        ({"label_column": "label"}, "texts from column 'text'."),
    ],
)
def test_only_the_guessed_columns_are_announced(write, caplog, given, said):
    path = write("title,text,label\nLate,Where is my parcel?,a\nTwice,I was charged again,b\n")
    read_texts(path, **given)
    assert caplog.messages[-1].endswith(f"data.csv: {said}")
