"""Distinct rows stay apart, near misses can be reviewed, and the fullest row is kept."""

import csv
import random

import numpy as np
import pytest
from support import ROOT

from benchmarks.tasks.lookalikes import contacts, devices, ledger
from benchmarks.tasks.people import made_up_name, mistype, people
from ngraph import RecordLinker


def case(name):
    with (ROOT / "tests" / "cases" / "linking" / f"{name}.csv").open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def deduplicate(records, **options):
    return RecordLinker(**options).deduplicate(records)


@pytest.mark.parametrize(
    "name", ["invoice-numbers", "monthly-payments", "signs-and-symbols", "products", "routes"]
)
def test_no_row_is_merged(name):
    assert deduplicate(case(name)).keep.all()


@pytest.mark.parametrize("count", [500, pytest.param(50_000, marks=pytest.mark.slow)])
def test_numbered_branches_stay_apart(count):
    rows = [f"Acme Trading Ltd branch {n}, 1 High Street, London" for n in range(count)]
    result = deduplicate(rows)
    assert result.keep.all()
    assert len(result.possible) <= count
    assert deduplicate([row.split(", ") for row in rows[:500]]).keep.all()


@pytest.mark.parametrize("first", [1, 1001])
@pytest.mark.parametrize("name", ["invoice_id", "Order ID", "bankTransactionId", "INVOICE_NO"])
def test_the_number_of_an_event_is_no_row_id(name, first):
    table = {name: range(first, first + 3), "payee": ["Acme Ltd", "Acme Ltd", "Globex"]}
    result = deduplicate(table | {"amount": ["500.00", "500.00", "20.00"]})
    assert result.keep.all()
    assert result.row_ids == []


@pytest.mark.parametrize("name", ["inventor_id", "BORDER_ID", "salesperson_id"])
def test_a_name_that_only_contains_an_event_is_a_row_id(name):
    assert deduplicate({name: [7, 9], "name": ["Ann Lee"] * 2}).row_ids == [name]


def test_a_counter_that_is_the_content_is_no_row_id():
    assert deduplicate([{"firm": "Acme Ltd", "branch": n} for n in range(1, 30)]).keep.all()


def test_a_credit_is_not_its_debit():
    debit = "2024-03-01", "Acme Ltd", "Office chairs", "50.00", ""
    credit, copy = (*debit[:3], "", "50.00"), (debit[0], "Acme Limited", *debit[2:])
    other = "2024-03-02", "Globex", "Paper", "70.00", ""
    result = deduplicate([debit, credit, copy, other])
    assert result.labels.tolist() == [0, 1, 0, 2]
    assert result.possible_reasons == ["another sign or unit"]


def test_a_first_name_does_not_abbreviate_a_misspelt_surname():
    rows = people(300)
    relatives = [rows[0] | {"name": name} for name in ("Ann Alnaton", "Mei Alnajon")]
    relatives[1]["street"] += "e"
    assert deduplicate([*relatives, *rows, *mistype(rows)]).keep[:2].all()


def test_a_refund_in_the_other_table_is_no_partner():
    rows = ledger()[0][:300]
    refunds = [row | {"amount": f"-{row['amount']}"} for row in rows[:5]]
    pairs = RecordLinker().link(rows, refunds + rows[5:]).pairs
    assert pairs.tolist() == [[row, row] for row in range(5, 300)]


def test_payments_of_one_day_are_no_partners():
    rows = ledger()[0][:400]
    pairs = RecordLinker().link(rows[:300], rows[:200] + rows[300:]).pairs
    assert pairs.tolist() == [[row, row] for row in range(200)]


def test_relatives_with_one_telephone_are_no_partners():
    rows, true = contacts()
    right = [row for row in range(1000) if row % 2 and row % 3] + list(range(1000, len(rows)))
    pairs = RecordLinker().link(rows[:1000:2], [rows[row] for row in right]).pairs
    assert true[right][pairs[:, 1]].tolist() == list(range(0, 1000, 6))


def test_customers():
    assert deduplicate(case("customers")).labels.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6]


def test_one_refund_among_many_duplicates():
    charges = [(f"2024-03-{n + 1:02}", f"Stall {n} Limited", f"{n + 5}.99") for n in range(28)]
    copies = [(date, payee.replace("Limited", "Ltd"), amount) for date, payee, amount in charges]
    refund = (*charges[0][:2], "-5.99")
    assert deduplicate([*charges, *copies, refund]).labels.tolist() == [*range(28), *range(29)]


def test_a_row_without_an_invoice_number_joins_no_two_invoices():
    rows = case("invoice-numbers")
    labels = deduplicate([*rows, rows[3] | {"invoice_no": ""}]).labels
    assert len(set(labels[:6])) == 6


def test_an_initial_does_not_vouch_for_two_relatives():
    names = "John Smith", "J. Smith", "Jane Smith"
    rows = [(name, "12 High Street", "Leeds") for name in names]
    labels = deduplicate([*rows, ("Wei Chen", "3 Mill Close", "York")]).labels
    assert labels[0] != labels[2]


def test_keep_falls_on_the_fullest_row():
    rows = case("keep-drops-phone")
    assert deduplicate(rows).keep.tolist() == [True, False, False]
    assert deduplicate(rows[::-1], columns=["name", "email"]).keep.tolist() == [False, False, True]
    assert RecordLinker().link(rows[1:2], rows[:1]).keep.tolist() == [False, True]


@pytest.mark.parametrize(
    ("names", "kept"),
    [
        (["M. Wilson", "Mary Wilson"], "Mary Wilson"),
        (["M. Wilson", "M. Wilson", "M WILSON", "Mary Wilson"], "Mary Wilson"),
        (["W. Wilson", "W. Wilson", "Wilson, Wendy"], "Wilson, Wendy"),
        (["Ж. Орлова", "Ж. Орлова", "Жанна Орлова"], "Жанна Орлова"),
        (["Mary M. Wilson", "Mary Wilson"], "Mary M. Wilson"),
        (["Vitamin C", "Vitamin C", "Vitamin C cheap"], "Vitamin C"),
        (["May Wilson", "Mary Wilson"], "Mary Wilson"),  # though the address has the name too
        (["J. J. Smith", "J. J. Smith", "John J. Smith"], "John J. Smith"),
        (["Sean O'Brien", "Sean O'Brien", "Sean Obrein"], "Sean O'Brien"),
        (["m.wilson@ex.org", "m.wilson@ex.org", "mwilson@ex.org"], "m.wilson@ex.org"),
        (["T-Shirt", "T-Shirt", "Tshirts"], "T-Shirt"),
        (["Malcolm X", "Malcolm X", "Malcolm Xx"], "Malcolm X"),
        (["M. Wilson", "M. Wilson", "Mrs Wilson"], "M. Wilson"),
        (["Line 1", "Line 1", "Line 123"], "Line 1"),
    ],
)
def test_keep_does_not_trade_a_word_for_its_initial(names, kept):
    rows = [("Max Wood", "")] + [(name, "mary.wilson@example.org") for name in names]
    for table in rows, [rows[0], *rows[:0:-1]]:
        result = RecordLinker().deduplicate(table, previous=[0] + [1] * len(names))
        assert [table[row][0] for row in result.best] == ["Max Wood", kept]


def test_a_town_alone_identifies_nobody():
    rows = case("mostly-blank")
    assert deduplicate(rows).labels.tolist() == [0, 1, 2, 3, 2, 4, 5]
    assert RecordLinker().link(rows[2:3], rows[:2] + rows[3:4]).pairs.tolist() == []


def test_other_birth_dates_are_only_possible():
    result = deduplicate(case("twins-and-generations"))
    assert result.keep[2:6].all()
    assert result.possible.tolist() == [[2, 3], [4, 5]]
    assert result.possible_differences == [("birth_date",), ("name", "birth_date")]
    assert result.threshold > result.possible_scores[0] >= result.possible_scores[1]
    assert result.kept_apart == {"birth_date": 2}
    assert result.possible_reasons == ["kept apart by birth_date"] * 2


def test_near_misses_between_two_tables():
    left = [("Jane Smith", "12 High Street"), ("Wei Chen", "3 Mill Close")]
    result = RecordLinker().link(left, [left[1], ("John Smith", "12 High Street")])
    assert result.pairs.tolist() == [[1, 0]]
    assert (result.possible.tolist(), result.possible_differences) == ([[0, 1]], [(0,)])


def test_a_creation_date_is_named_and_can_be_left_out():
    rows = contacts()[0]
    dated = [row | {"created": str(np.datetime64(n, "D")), "id": n} for n, row in enumerate(rows)]
    blocked = deduplicate(dated)
    assert blocked.keep.all()
    assert max(blocked.kept_apart, key=blocked.kept_apart.get) == "created"
    assert blocked.row_ids == ["id"]
    freed, expected = deduplicate(dated, weights={"created": 0}), deduplicate(rows)
    assert (freed.labels.tolist(), freed.weights) == (expected.labels.tolist(), expected.weights)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("2024-03-01", "1 March 2024", True),
        ("2024-03-01", "01/03/2024", True),
        ("2024-03-01", "2024-03-01T00:00:00", True),
        ("03/01/2024", "01/03/2024", False),
        ("2024-1-11", "2024-11-1", False),
        ("2024-03-01 10:05", "2024-03-01 10:50", False),
        ("1,200.50", "1.200,5", True),
        ("1200.00", "1200", True),
        ("1.200", "1.2", False),
        ("Python 3.10", "Python 3.1", False),
        ("(49.99)", "\N{MINUS SIGN}49.99", True),
        ("-$49.99", "$49.99", False),
        ("49.99-", "49.99", False),
        ("+44 20 7946 0123", "020 7946 0123", True),
        ("212 555 0188", "305 555 0188", False),
        ("1000000", "21000000", False),
        ("A100231", "B100231", False),
        ("192.168.1.10", "192.168.11.0", False),
        ("10.0.1.1", "10.1.0.1", False),
        ("2 x 4 timber", "4 x 2 timber", False),
        ("Flat 3, 12 High Street", "12 High Street, Flat 3", True),
        ("Vitamin B", "Vitamin B12", False),
        ("john.smith@post.example", "john.smith2@post.example", False),
        ("Shirt XL", "Shirt XXXL", False),
        ("中国工商银行北京分行", "中国工商银行南京分行", False),
        ("中国工商银行北京分行", "中国工商银行 北京分行", True),
        ("Анна Петрова", "Антонина Петрова", False),
        ("Grade A-", "Grade A", False),
        ("Acme Foods", "Acme Foods Ltd", True),
        ("Acme Foods GmbH", "Acme Foods Ltd", False),
        ("Mc Donald Farm Ltd", "McDonald Farm Limited", True),
    ],
)
def test_values_and_signs(first, second, is_same):
    assert (deduplicate([first, second, "Oak table"]).labels[1] == 0) == is_same


OTHER_THINGS = [
    *(("1e5", "1e-5"), ("1.5E3", "1.5E-3"), ("10^5", "10^-5"), ("10²", "102"), ("1½", "11/2")),
    *(("5%", "5"), ("5%", "$5"), ("Cable 6'", 'Cable 6"'), ("500000000", "1500000000")),
    *(("555 0188", "212 555 0188"), ("7946 0123", "020 7946 0123")),
    *(("Iran", "Iraq"), ("Gambia", "Zambia"), ("Iceland", "Ireland"), ("Austria", "Australia")),
    *(("Java", "JavaScript"), ("3 Juni 2024", "3 Juli 2024")),
    *(("iPhone 13", "iPhone 13 Pro"), ("Sudan", "South Sudan"), ("X 13 Mini", "X 13 Pro Max")),
    *(("Cable 6\u2032", "Cable 6\u2033"), ("Cable 6\u2019", "Cable 6\u201d"), ("5\u066a", "5")),
    *(("London to Paris", "Paris to London"), ("London to Paris", "Paris to Londn")),
    *(
        ("Flight New York to New Haven", "Flight New Haven to New York"),
        ("北京到上海", "上海到北京"),
    ),
    *(("Mill Road via Park Road", "Park Road via Mill Road"), ("Ann pays Bob", "Bob pays Ann")),
]
SAME_THINGS = [
    *(("1½ cups", "1 1/2 cups"), ("CHF 1'250.50", "CHF 1250.50"), ("TV 55\u2033", 'TV 55"')),
    *(("1e5", "1e+5"), ("5.50%", "5.5 %"), ('"Apollo 13"', "Apollo 13"), ("7-3e-4a", "7 3e 4a")),
    *(("+1 212 555 0188", "(212) 555-0188"), ("+33 6 12 34 56 78", "06 12 34 56 78")),
    *(("London", "Londn"), ("Google", "Googel"), ("Microsoft", "Microsaft")),
    *(("Massachusetts", "Masachusets"), ("Simon and Garfunkel", "Garfunkel and Simon")),
    *(("John Paul Smith", "Smith, John Paul"), ("London to Paris", "London to Pariss")),
    ("Ann Lee, Bob Ray, Bob Chen", "Bob Ray, Ann Lee, Bob Chen"),
    ("Ann Lee, Bob Ray, Wei Chen", "Wei Chen, Bob Ray, Ann Lee"),
]


@pytest.mark.parametrize("pair", OTHER_THINGS + SAME_THINGS)
def test_one_table_and_two_agree_on(pair):
    is_same = pair in SAME_THINGS
    assert (deduplicate([*pair, "Oak table"]).labels[1] == 0) == is_same
    pairs = RecordLinker().link([pair[0], "Oak table"], [pair[1], "Oak table"]).pairs
    assert pairs.tolist() == [[0, 0]] * is_same + [[1, 1]]


def test_a_doubtful_word_is_a_near_miss_until_another_column_vouches():
    rows = [("Iran", "Asia"), ("Iraq", "Asia"), ("Japan", "Asia"), ("Peru", "America")]
    result = deduplicate(rows)
    assert result.keep.all()
    assert [0, 1] in result.possible.tolist()
    rows = [("Smith", "12 High Street"), ("Smyth", "12 High Street"), ("Chen", "3 Mill Close")]
    assert deduplicate(rows).labels.tolist() == [0, 0, 1]


def test_a_local_number_joins_no_two_areas():
    assert deduplicate(["212 555 0188", "555 0188", "305 555 0188", "617 444 0100"]).keep.all()


def test_models_without_a_partner_get_none():
    names = [row["name"] for row in devices()[0][:-60]]
    left, right = names[::2] + names[1::4], names[1::2]
    pairs = RecordLinker().link(left, right).pairs
    assert [left[i] for i in pairs[:, 0]] == [right[j] for j in pairs[:, 1]] == names[1::4]


def test_a_source_that_adds_words_or_slips_by_habit_is_linked():
    names = ["Norway", "Sweden", "Denmark", "Belgium", "Morocco", "Jordan"]
    for others in ([f"{name} Kingdom" for name in names], [f"{name[:-1]}x" for name in names]):
        assert RecordLinker().link(names, others).pairs.tolist() == [[n, n] for n in range(6)]


def test_na_is_a_gap_except_among_codes():
    rows = contacts()[0][::3] + contacts()[0][1000:]
    from_r = [{name: cell or "NA" for name, cell in row.items()} for row in rows]
    assert deduplicate(from_r).labels.tolist() == deduplicate(rows).labels.tolist()
    assert deduplicate(["NA", "NA", "ZA", "BW"]).labels.tolist() == [0, 0, 1, 2]
    assert deduplicate(["NA", "NA", "Oak table"]).keep.all()


@pytest.mark.parametrize("gap", ["tbd", "TBA", "t.b.c.", "(To be confirmed)", "<unknown>", "TBD?"])
def test_a_placeholder_is_a_blank(gap):
    rows = [(gap, gap), (gap, gap), ("Ann Lee", gap), ("Ann Lee", "Leeds"), ("TBC Bank", "York")]
    result = deduplicate([*rows, rows[-1]])
    assert result.labels.tolist() == [0, 1, 2, 2, 3, 3]
    assert result.keep.tolist() == [True, True, False, True, True, False]


@pytest.mark.parametrize("n_repeated", [20, 60, 200])
def test_invoices_stay_apart_among_mistyped_duplicates(n_repeated):
    rng = random.Random(0)
    rows = [row | {"amount": f"{rng.randint(100, 99_999) / 100:.2f}"} for row in people(300)]
    rows = [row | {"invoice": f"INV-{1000 + 2 * n}"} for n, row in enumerate(rows)]
    rows += [row | {"invoice": f"INV-{1001 + 2 * n}"} for n, row in enumerate(rows[:n_repeated])]
    texts = mistype([{name: row[name] for name in ("name", "street")} for row in rows[:300:2]])
    copies = [row | own for row, own in zip(rows[:300:2], texts, strict=True)]
    labels = deduplicate(rows + copies).labels
    assert len(set(labels[: len(rows)])) == len(rows)
    assert (labels[len(rows) :] == labels[:300:2]).mean() > 0.9


def test_a_slip_in_a_number_is_forgiven_if_the_other_numbers_have_as_many():
    rng = random.Random(0)
    rows = [(row["name"], *rng.sample(range(10_000, 90_000), 2)) for row in people(200)]
    slipped = [(name, a ^ (n % 5 == 0), b ^ (n % 5 == 1)) for n, (name, a, b) in enumerate(rows)]
    copies = [(" ".join(name.split()[::-1]), a, b) for name, a, b in slipped]
    assert deduplicate(rows + copies).labels.tolist() == [*range(200)] * 2
    copies = [(name, a, row[2]) for (name, a, _), row in zip(copies, rows, strict=True)]
    assert deduplicate(rows + copies).keep[200::5].all()


def test_free_rewordings_are_linked_and_recurring_variants_are_not():
    rng = random.Random(0)
    names = sorted({f"{made_up_name(rng)} {made_up_name(rng)} Hall" for _ in range(60)})
    reworded = [f"{name} ({made_up_name(rng)})" for name in names[:30]] + names[30:]
    variants = [f"{name} {rng.choice(['Pro', 'Mini'])}" for name in names[:30]] + names[30:]
    assert RecordLinker().link(reworded, names).pairs.tolist() == [[n, n] for n in range(60)]
    assert RecordLinker().link(variants, names).pairs.tolist() == [[n, n] for n in range(30, 60)]
