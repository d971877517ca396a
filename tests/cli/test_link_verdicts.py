"""``ngraph link`` with questions, verdicts and an earlier output."""

import csv
import json

import openpyxl
import pytest
from support import ROOT, run_cli

CUSTOMERS, ORDERS = ROOT / "examples" / "customers.csv", ROOT / "examples" / "orders.csv"
LINES = CUSTOMERS.read_text("utf-8").splitlines()
JUDGED = [0, 1, 2, 3, 4, 2, 5, 0, 4, 6, 7, 7]  # the Haddads are one, and Jon is not John


def records(*arguments):
    return json.loads(run_cli("link", *arguments, "--format=json").stdout)


def column(rows, name):
    return [row[name] for row in rows]


def write(path, lines):
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def save(path, rows, **options):
    with path.open("w", newline="", encoding=options.pop("encoding", "utf-8")) as file:
        csv.writer(file, **options).writerows(rows)
    return path


def output(path, *arguments):
    return write(path, run_cli("link", *arguments).stdout.splitlines())


def sheet(yes="yes", no="no"):
    header, *rows = csv.reader(run_cli("link", CUSTOMERS, "--questions=4").stdout.splitlines())
    answers = {("11", "12"): yes, ("1", "4"): no}
    return [header, *([*row[:-2], answers.get(tuple(row[:2]), ""), row[-1]] for row in rows)]


def test_questions_stand_side_by_side_with_their_row_numbers():
    rows = records(CUSTOMERS, "--questions=3")
    assert column(rows, "verdict") == [""] * 3
    for side in ("left", "right"):
        assert column(rows, f"{side}_row") == list(map(int, column(rows, f"{side}_id")))
    assert (rows[0]["left_name"], rows[0]["right_name"]) == ("Fatima Haddad", "Omar Haddad")


def test_near_misses_can_be_answered(tmp_path):
    rows = records(CUSTOMERS, "--possible")
    [haddads] = (row for row in rows if row["right_name"] == "Omar Haddad")
    haddads["verdict"] = "yes"
    path = save(tmp_path / "v.csv", [list(haddads), *(row.values() for row in rows)])
    before, after = (
        column(records(CUSTOMERS, *given), "cluster") for given in ([], ["--verdicts", path])
    )
    assert before[10] != before[11]
    assert after[10] == after[11]


@pytest.mark.parametrize("words", ["Yes no", "y N", "1 0", "1.0 0.0", "TRUE FALSE"])
def test_verdicts_as_a_spreadsheet_saves_them(tmp_path, words):
    rows = [[cell.lstrip("0") or cell for cell in row] for row in sheet()]
    rows = [
        [dict(zip(("yes", "no"), words.split(), strict=True)).get(c, c) for c in r] for r in rows
    ]
    path = save(tmp_path / "v.csv", [rows[0], *rows[:0:-1]], delimiter=";", encoding="utf-8-sig")
    assert column(records(CUSTOMERS, "--verdicts", path), "cluster") == JUDGED


def test_verdicts_in_a_workbook_in_two_files_and_by_hand(tmp_path):
    book = openpyxl.Workbook()
    for row in sheet(True, None):
        book.active.append([int(cell) if str(cell).isdigit() else cell for cell in row])
    book.save(tmp_path / "v.xlsx")
    by_hand = write(tmp_path / "v.csv", ["Left row,Right row,Verdict", "4,1,no"])
    arguments = CUSTOMERS, "--verdicts", tmp_path / "v.xlsx", "--verdicts", by_hand
    assert column(records(*arguments), "cluster") == JUDGED
    assert "taken on trust" in run_cli("link", *arguments).stderr


def test_what_was_answered_is_not_asked_again(tmp_path):
    path = save(tmp_path / "v.csv", sheet("?", "no") * 2)
    rows = records(CUSTOMERS, "--verdicts", path, "--questions=100")
    asked = set(zip(column(rows, "left_row"), column(rows, "right_row"), strict=True))
    assert (5, 9) in asked
    assert not asked & {(11, 12), (1, 4)}


def test_verdicts_between_two_files(tmp_path):
    arguments = ORDERS, CUSTOMERS, "--column=buyer=name", "--column=street"
    header, first = csv.reader(run_cli("link", *arguments, "--questions=1").stdout.splitlines())
    pair = first[header.index("left_order")], first[header.index("right_id")]
    for word in ("yes", "no"):
        path = save(tmp_path / "v.csv", [header, [*first[:-2], word, first[-1]]])
        links = records(*arguments, "--verdicts", path, "--pairs")
        assert (pair in [(row["left_order"], row["right_id"]) for row in links]) == (word == "yes")
    path = write(tmp_path / "v.csv", ["left_row,right_row,verdict", "1,7,y", "6,7,y"])
    error = run_cli("link", *arguments, "--verdicts", path, code=2).stderr
    assert "only one partner: rows 1 and 7 (yes); rows 6 and 7 (yes)." in error


def test_verdicts_on_rows_that_changed_are_refused_but_rows_may_be_added(tmp_path):
    verdicts = save(tmp_path / "v.csv", sheet())
    changed = write(tmp_path / "c.csv", [line.replace("Omar", "Umar") for line in LINES])
    error = run_cli("link", changed, "--verdicts", verdicts, code=2).stderr
    assert "asked about: rows 11 and 12. Give" in error
    longer = write(tmp_path / "c.csv", [*LINES, "013,Ann Lee,1 Elm Road,York,1"])
    assert column(records(longer, "--verdicts", verdicts), "cluster") == [*JUDGED, 8]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["1,2,y", "3,2,y", "1,3,n"], "rows 1 and 3 (no); rows 1 and 2 (yes); rows 2 and 3 (yes)."),
        (["1,2,y", "2,1,n"], "true: rows 1 and 2 (yes); rows 1 and 2 (no)."),
        (["1,2,maybe"], "'maybe' for rows 1 and 2"),
        (["1,13,y"], "rows 1 and 13"),
        (["0,2,y"], "count from 1"),
    ],
)
def test_bad_verdicts_are_named(tmp_path, lines, message):
    path = write(tmp_path / "v.csv", ["left_row,right_row,verdict", *lines])
    result = run_cli("link", CUSTOMERS, "--verdicts", path, code=2)
    assert message in result.stderr.splitlines()[-1]
    assert not result.stdout


def test_new_rows_join_an_earlier_output_week_after_week(tmp_path):
    earlier = output(tmp_path / "1.csv", write(tmp_path / "a.csv", LINES[:6]))
    second = write(tmp_path / "b.csv", [LINES[0], *LINES[6:9]])
    earlier = output(tmp_path / "2.csv", second, "--into", earlier)
    third = ["name,Street,phone", "Priya Raman,221 Canal Road,555", "Wei Chen,58 Station Avenue,"]
    rows = records(write(tmp_path / "c.csv", third), "--into", earlier)
    assert list(rows[0]) == [*LINES[0].split(","), "phone", "cluster", "score", "keep"]
    assert column(rows, "cluster") == [0, 1, 2, 0, 3, 2, 4, 0, 3, 5]
    assert [n for n, row in enumerate(rows) if row["keep"]] == [0, 1, 2, 4, 6, 9]


EARLIER = [
    "name,town,cluster,score,keep",
    "Bob Ray,,40,0.8,FALSE",
    "Robert Ray,York,40,0.8,TRUE",
    "Ann Lee,Bath,7,,TRUE",
]
NEW = ["name,town", "Bob Ray,York", "Wei Chen,Hull"]


def test_no_run_on_an_earlier_output_brings_a_duplicate_back(tmp_path):
    earlier, new = write(tmp_path / "old.csv", EARLIER), write(tmp_path / "new.csv", NEW)
    appended = write(tmp_path / "both.csv", EARLIER + NEW[1:])
    other = output(tmp_path / "other.csv", write(tmp_path / "x.csv", [*NEW, NEW[-1]]))
    runs = [earlier], [new, earlier], [earlier, new], [appended], [new, "--into", earlier]
    for arguments in (*runs, [other, "--into", earlier], [earlier, other]):
        rows = records(*arguments)
        old = [row for row in rows if (row["name"], row["town"]) != ("Bob Ray", "York")]
        found = {row["name"]: (row["cluster"], row["keep"]) for row in old}
        assert (found["Bob Ray"], found["Ann Lee"]) == ((40, False), (7, True))
        assert sum(column(rows, "keep")) == len(set(column(rows, "cluster")))
        assert len({row["cluster"] for row in rows if row["name"] == "Wei Chen"}) <= 1


def test_an_earlier_output_may_have_its_columns_moved_and_in_capitals(tmp_path):
    turned = [",".join(line.upper().split(",")[::-1]) for line in EARLIER]
    rows = records(write(tmp_path / "new.csv", NEW), "--into", write(tmp_path / "old.csv", turned))
    assert column(rows, "cluster") == [40, 40, 7, 40, 41]
    assert column(rows, "keep") == [False, True, True, False, True]


def test_new_rows_equal_the_earlier_ones_that_got_an_apostrophe(tmp_path):
    new = write(tmp_path / "new.csv", ["name,@,note", "Ann Lee,@ann,=1+2", "Bob Ray,@bob,-5 off"])
    earlier = output(tmp_path / "old.csv", new)
    assert "'@bob,'-5 off" in earlier.read_text("utf-8")
    for options in ([], ["--exact=@"]):
        assert column(records(new, "--into", earlier, *options), "cluster") == [0, 1, 0, 1]


def test_keep_may_be_yes_or_no_and_other_words_are_pointed_out(tmp_path):
    def earlier(yes, no):
        lines = [line.replace("TRUE", yes).replace("FALSE", no) for line in EARLIER]
        return write(tmp_path / "old.csv", lines)

    assert column(records(earlier("Yes", "No")), "keep") == [False, True, True]
    assert "not read as an earlier output" in run_cli("link", earlier("WAHR", "FALSCH")).stderr


def test_a_verdict_splits_an_earlier_cluster(tmp_path):
    verdicts = write(tmp_path / "v.csv", ["left_row,right_row,verdict", "1,2,no"])
    rows = records(write(tmp_path / "old.csv", EARLIER), "--verdicts", verdicts)
    assert column(rows, "cluster") == [40, 41, 7]
    assert column(rows, "score") == [None] * 3
    assert all(column(rows, "keep"))


def test_into_pairs_columns_and_names_the_source(tmp_path):
    earlier = output(tmp_path / "old.csv", write(tmp_path / "a.csv", NEW), CUSTOMERS)
    new = write(tmp_path / "new.csv", ["buyer", "Tomasz Nowak"])
    earlier = output(tmp_path / "next.csv", new, "--into", earlier, "--column=buyer=name")
    last = list(csv.DictReader(earlier.read_text("utf-8").splitlines()))[-1]
    assert (last["name"], last["source"], last["keep"]) == ("Tomasz Nowak", str(new), "False")
    assert "Ignoring 'source'" in run_cli("link", earlier).stderr


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (NEW, [], "Link that file first"),
        ([*EARLIER, "Al Day,Hull,7,,TRUE"], [], "Rows 3 and 4 of"),
        ([*EARLIER, "Al Day,Hull,x7,,TRUE"], [], "Row 4 of"),
        (["who,cluster,score,keep", "Al,0,,True"], [], "none of the columns"),
        (EARLIER, [CUSTOMERS], "one file of new rows"),
        (EARLIER, ["--questions=2", "--pairs"], "either"),
        (EARLIER, ["--verdicts", CUSTOMERS], "'left_row'"),
    ],
)
def test_bad_earlier_outputs(tmp_path, lines, options, message):
    earlier, new = write(tmp_path / "old.csv", lines), write(tmp_path / "new.csv", NEW)
    result = run_cli("link", new, "--into", earlier, *options, code=2)
    assert message in result.stderr.splitlines()[-1]
    assert not result.stdout
