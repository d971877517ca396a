import plain
import pytest
from support import labelled_texts

from ngraph import GraphNoiseRemover, GraphSet, NGramGraphTransformer

TEXTS, LABELS = labelled_texts(30)
EDGE_SETS = [plain.edge_set(plain.graph(text)) for text in TEXTS]


def removed_edges(remover, labels):
    transformer = NGramGraphTransformer()
    matrix = transformer.fit_transform(TEXTS)
    cleaned = remover.fit_transform(matrix, labels)
    assert cleaned.shape == matrix.shape
    assert cleaned.data.all()
    return set(transformer.vocabulary_.edges((matrix - cleaned).indices))


@pytest.mark.parametrize(
    ("options", "below"), [({}, 0.01), ({"threshold": 0.05}, 0.05), ({"method": "intersection"}, 2)]
)
def test_noise_between_classes(options, below):
    table, signals = plain.evidence(EDGE_SETS, LABELS)
    expected = {edge for edge in table if len(table[edge]) == 3 and signals[edge] < below}
    assert expected
    assert removed_edges(GraphNoiseRemover(**options), LABELS) == expected


@pytest.mark.parametrize("max_df", [0.2, 0.5])
def test_noise_without_labels(max_df):
    edges = set().union(*EDGE_SETS)
    expected = {edge for edge in edges if sum(edge in each for each in EDGE_SETS) > 30 * max_df}
    assert expected
    assert removed_edges(GraphNoiseRemover(max_df=max_df), None) == expected


def test_one_class_is_an_error():
    with pytest.raises(ValueError, match="one class"):
        GraphNoiseRemover().fit(GraphSet.from_texts(TEXTS), ["a"] * 30)
