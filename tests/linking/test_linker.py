import random
from collections import namedtuple
from itertools import product, zip_longest
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from support import ROOT

import ngraph
from benchmarks.tasks.linking import joined, link_f1, pairwise_f1, share_merged
from benchmarks.tasks.people import GIVEN, mistype, people
from ngraph import GraphSet, RecordLinker, ops, pairwise_similarity
from ngraph.linking.records import Cells
from ngraph.linking.values import ValueCheck

NAN = float("nan")
FAMILY = {
    "name": ["John Smith", "Jane Smith", "Jon Smith", "Wei Chen"],
    "street": ["12 High Street", "12 High Street", "12 High St", "3 Mill Close"],
}


def labels(records, **options):
    return RecordLinker(**options).deduplicate(records).labels.tolist()


def links(left, right, **options):
    return RecordLinker(**options).link(left, right).pairs.tolist()


@pytest.mark.parametrize("form", [list, joined])
def test_relatives_stay_apart_and_typos_merge(form):
    distinct = people(1500, seed=2)
    assert share_merged(np.array(labels(form(distinct)))) < 0.01
    found = labels(form(distinct + mistype(distinct[:500])))
    assert pairwise_f1(np.arange(2000) % 1500, found) > 0.97


def test_couples_with_the_same_two_names_stay_apart():
    homes = list({row["street"]: row for row in people(300)}.values())
    rows = [
        row | {"given": given, "name": row["name"].split()[1]}
        for row in homes
        for given in ("John", "Jane")
    ]
    assert labels(rows) == list(range(len(rows)))


def test_namesakes_do_not_pass_for_noise():
    rng, rows = random.Random(0), []
    for phone in rng.sample(range(10**9, 10**10), 300):
        last, town = rng.choice(["Brown", "Jones", "Miller", "Davis"]), rng.choice(["York", "Bath"])
        street = f"{rng.randint(1, 200)} {rng.choice(['High', 'Church', 'Mill'])} Street"
        for first in rng.sample(GIVEN[:20], rng.randint(1, 3)):
            rows.append((first, last, street, town, phone, f"{first}.{last}@example.org"))
    assert share_merged(np.array(labels(rows))) < 0.01


def test_a_wide_noisy_table_forgives_one_wrong_cell():
    rng = random.Random(0)

    def word():
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7))

    rows = [{column: word() for column in range(6)} for _ in range(60)]
    noisy = [row | {place % 6: word()} for place, row in enumerate(rows)]
    assert labels(rows + noisy) == 2 * list(range(60))
    assert labels(rows + [row | {0: word()} for row in rows]) == list(range(120))


def test_links_few_when_most_records_have_no_partner():
    everyone = random.Random(0).sample(people(3000), 1600)
    result = RecordLinker().link(everyone[:900], mistype(everyone[700:]))
    assert link_f1(result.pairs, {(700 + i, i) for i in range(200)}) > 0.93
    assert result.scores.min() >= result.threshold


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("IBM", "IBM", True),
        ("X", "x.", True),
        ("Acme Ltd", "ACME Limited", True),
        ("John Smith", "Smith, John", True),
        ("John Smith", "Jhon Smith", True),
        ("Microsoft", "Mircosoft", True),
        ("Sennheiser RS 140", "sennheiser RS140", True),
        ("José Müller", "Jose M&#252;ller", True),
        ("ＩＢＭ", "IBM", True),
        ("Γιώργος Παπαδόπουλος", "ΓΙΩΡΓΟΣ ΠΑΠΑΔΟΠΟΥΛΟΣ", True),
        ("北京大学计算机学院", "北京大学 计算机学院", True),
        ("John Smith", "Jane Smith", False),
        ("Bank of America", "Bank of Ireland", False),
        ("Maria Davis", "Mark Davis", False),
        ("C++", "C#", False),
        ("-", "-", False),
    ],
)
def test_two_strings(first, second, is_same):
    assert labels([first, second]) == [0, 1 - is_same]
    assert links([first], [second]) == [[0, 0]] * is_same


def test_numbers_that_differ_are_different_things():
    assert labels([f"Invoice {n}" for n in range(10_000, 10_300)]) == list(range(300))


def test_blanks_link_to_nothing():
    blanks = [None, NAN, "", ""]
    assert labels(blanks) == [0, 1, 2, 3]
    assert links(blanks, blanks, threshold=0) == []
    assert links(pd.DataFrame({"a": pd.array([None], "string")}), [pd.NaT]) == []


@pytest.mark.parametrize("other", [[], ["Acme"], FAMILY])
def test_an_empty_table(other):
    for result in (RecordLinker().link([], other), RecordLinker().link(other, [])):
        assert result.pairs.shape == (0, 2)
        assert result.keep.all()
        assert len(result.graphs) == len(result.clusters) == len(result.labels)


def test_copies_give_only_spanning_pairs():
    copies = ["Acme Ltd"] * 50_000
    result = RecordLinker().deduplicate(copies)
    assert not result.labels.any()
    assert result.pairs.shape == (49_999, 2)
    assert result.best.tolist() == [0]
    assert links(copies, copies[:3]) == [[0, 0], [1, 1], [2, 2]]
    assert links(copies[:3], copies[:2], relation="many-to-one") == [[0, 0], [1, 0], [2, 0]]
    assert len(links(copies, copies, method="published")) == 99_999


def test_many_variants_of_one_record_make_one_cluster():
    original = {
        "name": "Margaret Featherstone",
        "street": "221 Canalside Road",
        "town": "Corriston",
    }
    sizes = np.bincount(labels([original] * 200 + mistype([original] * 300)))
    assert sizes[0] > 450


@pytest.mark.parametrize(
    "records",
    [
        ["ann smith", "ann smith bob jones", "bob jones"],
        ["John Smith, 12 High Street", "J. Smith, 12 High Street", "Jane Smith, 12 High Street"],
    ],
)
def test_a_go_between_does_not_chain(records):
    first, _, last = labels(records)
    assert first != last


def test_equal_records_meet_though_no_edge_is_rare():
    texts = ["".join(letters) for letters in product("ab", repeat=10)]
    assert links(texts, texts, n_candidates=1) == [[i, i] for i in range(1024)]


def test_every_form_of_table_gives_the_same():
    frame = pd.DataFrame(FAMILY, index=[7, 7, 3, 1])
    rows = list(zip(*FAMILY.values(), strict=True))
    person = namedtuple("person", list(FAMILY))
    forms = [frame, frame.to_dict("records"), rows, iter(rows), frame.to_numpy()]
    forms += [[person(*row) for row in rows], frame.to_records(index=False)]
    expected = RecordLinker().deduplicate(FAMILY)
    assert expected.labels.tolist() == [0, 1, 0, 2]
    for form in forms:
        assert RecordLinker().deduplicate(form).scores.tolist() == expected.scores.tolist()
    assert labels(frame["name"]) == labels(np.array(FAMILY["name"])) == [0, 1, 0, 2]


@pytest.mark.parametrize("name", ["id", "Customer ID", "recId", "", "number"])
def test_row_ids_are_not_compared(name):
    result = RecordLinker().deduplicate(FAMILY | {name: [1, 2, 3, 4]})
    assert list(result.weights) == ["name", "street"]


def test_columns_pair_up_by_name():
    other = {"Street": ["3 Mill Cl"], "who": ["Wei Chen"]}
    result = RecordLinker([("name", "who"), "street"]).link(FAMILY, other)
    assert result.pairs.tolist() == [[3, 0]]
    assert (result.left_labels.tolist(), result.right_labels.tolist()) == ([0, 1, 2, 3], [3])


def test_weights():
    assert labels(FAMILY, weights={"name": 0}) == [0, 0, 0, 1]
    moved = {"name": ["Ann Lee"] * 2, "street": ["1 Mill Close", "7 Canal Road"]}
    assert labels(moved) == [0, 1]
    assert labels(moved, weights={"name": 9}) == [0, 0]
    left = {"a": ["apple"], "b": ["melon"]}
    right = {"a": ["apple", "xxx"], "b": ["yyy", "melon"]}
    assert links(left, right, weights={"a": 3}) == [[0, 0]]
    assert links(left, right, weights={"b": 3}) == [[0, 1]]


def test_exact_columns():
    table = {"name": ["Acme"] * 6, "zip": ["007", "7", " 007", None, None, 7.0]}
    assert labels(table, exact="zip") == [0, 1, 0, 2, 3, 1]
    # The one partner in the same block is found among many better ones in other blocks.
    right = {"name": ["Acme Trading"] * 50 + ["Acme Tradng"], "zip": range(100, 151)}
    assert links({"name": ["Acme Trading"], "zip": [150]}, right, exact=["zip"]) == [[0, 50]]


def test_relation():
    left, right = ["Acme Trading", "Acme Tradng"], ["Globex", "Acme Trading"]
    assert links(left, right) == [[0, 1]]
    result = RecordLinker(relation="many-to-one").link(left, right)
    assert result.pairs.tolist() == [[0, 1], [1, 1]]
    assert result.keep.tolist() == [False, False, True, True]


def test_clusters_have_a_merged_graph_and_a_best_record():
    records = ["Acme Tradding", "Globex", "Acme Trading", "Acme Tradin", "Acme Trading"]
    result = RecordLinker().deduplicate(records)
    assert [rows.tolist() for rows in result.clusters] == [[0, 2, 3, 4], [1]]
    assert result.best.tolist() == [2, 1]
    assert result.keep.tolist() == [False, True, True, False, False]
    np.testing.assert_equal(result.row_scores[[1, 2, 4]], [NAN, 1, 1])
    spellings = ["acmetradding", "acmetrading", "acmetradin"]
    assert result.graphs[0] == ops.centroid(
        GraphSet.from_texts(spellings, lmin=2, dwin=2, pad=True)
    )
    fuller = {"name": ["Acme Trading"] * 2, "town": ["", "Leeds"]}
    assert RecordLinker().deduplicate(fuller).best.tolist() == [1]


def test_published_method_is_value_and_components():
    texts = ["annsmith", "annsmithbobjones", "bobjones", "xyz"]
    result = RecordLinker(method="published", threshold=0.3).deduplicate(texts)
    values = pairwise_similarity(GraphSet.from_texts(texts, lmin=2, dwin=2, pad=True))
    assert result.labels.tolist() == [0, 0, 0, 1]
    assert result.scores == pytest.approx([values[0, 1], values[1, 2]])


cells = st.one_of(st.none(), st.text("ab 1é\x00\ud800", max_size=9))
tables = st.lists(st.fixed_dictionaries({"x": cells, "y": cells}), max_size=12)


@settings(max_examples=40)
@given(tables, tables, st.sampled_from([None, "y"]), st.sampled_from([None, 0, 0.3]))
def test_any_tables_give_a_consistent_result(left, right, exact, threshold):
    linker = RecordLinker(exact=exact, threshold=threshold)
    linked, clustered = linker.link(left, right), linker.deduplicate(left + right)
    assert all(len(set(side)) == len(side) for side in linked.pairs.T)
    for result, offset in ((linked, len(left)), (clustered, 0)):
        assert ((result.threshold <= result.scores) & (result.scores <= 1)).all()
        assert result.labels[result.best].tolist() == list(range(len(result.clusters)))
        for i, j in result.pairs:
            assert result.labels[i] == result.labels[offset + j]
            if exact:
                assert exact_value(left + right, i) == exact_value(left + right, offset + j)


def exact_value(rows, place):
    return rows[place]["y"].split()


def test_batches_and_threads_change_nothing():
    left = people(150)
    right = mistype(left)

    def run(**options):
        linker = RecordLinker(**options)
        results = linker.link(left, right), linker.deduplicate(left + right)
        return [(r.pairs.tolist(), r.scores.round(9).tolist(), r.best.tolist()) for r in results]

    expected = run()
    with (
        patch("ngraph.linking.cells._BATCH_COST", 3000),
        patch("ngraph.utils.sparse._BLOCK_ENTRIES", 500),
    ):
        assert run(n_jobs=2) == expected


def test_candidates_are_few_and_hold_the_true_pairs():
    left = people(2000)
    pairs = RecordLinker(n_candidates=3).candidates(left, mistype(left))
    assert len(pairs) <= 2 * 3 * 2000
    assert np.sum(pairs[:, 0] == pairs[:, 1]) >= 1990


@pytest.mark.parametrize(
    "option",
    [
        {"lmin": 1},
        {"lmax": 3},
        {"dwin": 3},
        {"window": "gauss"},
        {"analyzer": "word"},
        {"lowercase": False},
        {"strip_accents": False},
        {"preprocessor": lambda cell: cell[:4]},
        {"pad": False},
    ],
)
def test_each_graph_parameter_matters(option):
    tables = ["José Smith of Leeds"], ["jose Smyth of Leeds"]
    usual, changed = (RecordLinker(threshold=0, **o).link(*tables).scores for o in ({}, option))
    assert usual[0] != changed[0]


@pytest.mark.parametrize(
    ("options", "records", "message"),
    [
        ({}, "Acme", "single one"),
        ({}, [b"Acme"], "Decode"),
        ({}, {"a": ["x"], "b": []}, "one length"),
        ({}, [{"a": "x"}, "y"], "position 1"),
        ({}, pd.DataFrame([["x", "y"]], columns=["a", "a"]), "repeat"),
        ({"columns": ["town"]}, FAMILY, r"\['name', 'street'\]"),
        ({"columns": []}, FAMILY, "empty"),
        ({"columns": ["name", "Name"]}, FAMILY, "twice"),
        ({"weights": [1, 2]}, FAMILY, "dict"),
        ({"weights": {"name": -1}}, FAMILY, "0 or more"),
        ({"weights": {"name": 0, "street": 0}}, FAMILY, "above 0"),
        ({"columns": "name", "weights": {"street": 1}}, FAMILY, "are compared"),
        ({"threshold": 80}, FAMILY, "from 0 to 1"),
        ({"relation": "any"}, FAMILY, "many-to-one"),
        ({"n_candidates": 10**6}, FAMILY, "from 1 to 1000"),
        ({"method": "published", "weights": {}}, FAMILY, "no `weights`"),
    ],
)
def test_bad_input(options, records, message):
    with pytest.raises(ValueError, match=message):
        labels(records, **options)


def test_tables_without_a_shared_column():
    with pytest.raises(ValueError, match="no shared column"):
        links(FAMILY, {"who": ["Ann"], "where": ["Leeds"]})


def test_survives_cloning_and_a_model_file(tmp_path):
    linker = RecordLinker([("name", "who")], weights={"name": 2}, exact=["zip"], threshold=0.6)
    ngraph.save_model(clone(linker), tmp_path / "linker")
    assert ngraph.load_model(tmp_path / "linker").get_params() == linker.get_params()


def test_a_relative_is_no_partner_even_in_tiny_tables():
    home = {"last": "Smith", "street": "12 High Street", "town": "Alderwick", "zip": "04120"}
    assert links([home | {"first": "Jane"}], [home | {"first": "John"}]) == []
    assert links([home | {"first": "Jon"}], [home | {"first": "John"}]) == [[0, 0]]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Cable 1.5 m", "Cable 15 m", False),
        ("Cable 1.5m", "Cable 15m", False),
        ("Flat 1, 12 High St", "Flat 11, 2 High St", False),
        ("Henry VII", "Henry VIII", False),
        ("N/A", "n/a", False),
        ("Cable 1.5 m", "cable 1,5m", True),
        ("Ann Lee 020 7946 0123", "Ann Lee 020.79.46.01.23", True),
        ("Box of 1,000 nails", "Box of 1000 nails", True),
    ],
)
def test_numbers_and_placeholders(first, second, is_same):
    labels = RecordLinker().deduplicate([first, second, "Oak table", "Garden hose"]).labels
    assert (labels[0] == labels[1]) == is_same


def test_slips_equal_the_plain_definition():
    def is_slip(a, b):
        swapped = {a[:i] + a[i + 1] + a[i] + a[i + 2 :] for i in range(len(a) - 1)}
        n_changed = sum(x != y for x, y in zip_longest(a, b))
        return n_changed == 1 or (n_changed == 2 and b in swapped)

    texts = ["".join(digits) for size in (1, 2, 3, 4) for digits in product("123", repeat=size)]
    pairs = np.array(list(product(range(len(texts)), repeat=2))).T
    found = ValueCheck(Cells(texts, np.arange(len(texts)))).are_slips(pairs)
    assert found.tolist() == [is_slip(a, b) for a, b in product(texts, repeat=2)]


def test_a_row_id_may_be_given_the_weight_zero():
    table = pd.read_csv(ROOT / "examples" / "members.csv", dtype=str)
    unasked = RecordLinker().deduplicate(table)
    asked = RecordLinker(weights={"member_id": 0}).deduplicate(table)
    assert asked.weights == unasked.weights
    assert asked.labels.tolist() == unasked.labels.tolist()
