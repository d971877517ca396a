"""Documents as arrays of integer symbols, in chunks that fit the processor's cache."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain, pairwise
from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from ..exceptions import ShortTextWarning
from ..kernels.ngrams import blank_vertices
from ..params import GraphParams
from ..text.analyzers import Alphabet, analyze_each, code_points, encode, pad_each
from ..text.documents import check_documents
from ..utils.arrays import (
    Array,
    bounded_slices,
    lengths_of,
    number_as_seen,
    offsets_of,
    run_offsets,
)
from ..utils.terminal import warn_user

CHUNK_PAIRS = 1 << 17
_ANALYZED_AT_ONCE = 1 << 18  # symbols; as Python's lists of words they take much room


class Chunk(NamedTuple):
    """Whole documents end to end, each padded, and followed by one position that holds nothing."""

    symbols: Array  # indices into the alphabet
    offsets: Array  # where each document starts, and last of all where they end
    alphabet: Alphabet | None  # None for characters, whose symbols are their code points

    @classmethod
    def of(cls, padded: list[Any], params: GraphParams) -> "Chunk":
        """From analysed and padded documents."""
        offsets = offsets_of(lengths_of(padded) + 1)
        if params.analyzer == "char":
            return cls(code_points("\0".join([*padded, ""])), offsets, None)
        alphabet: Sequence[Hashable]
        if params.analyzer == "word":  # these need no normalising, and their order plays no part
            alphabet, indices = number_as_seen(chain.from_iterable(padded))
        else:
            alphabet, indices = encode(padded, params)
        ends = offsets[1:] - np.arange(1, len(offsets))
        return cls(np.insert(indices.astype(np.uint32), ends, 0), offsets, tuple(alphabet))

    def blank_vertices(self, rank: int, params: GraphParams) -> Array:
        """NO_INDEX where an n-gram with a neighbour starts, and GAP at the other positions."""
        spare_padding = params.padding(params.lmax) - params.padding(rank)
        return blank_vertices(self.offsets, spare_padding, spare_padding + rank)


def chunk_slices(n_positions: Array, params: GraphParams) -> list[slice]:
    """Groups of documents with a moderate number of pairs each; at least one.

    A document with more pairs than that stands alone.
    """
    most = most_positions(params)
    if n_positions.sum() <= most:
        return [slice(0, len(n_positions))]
    cuts = np.union1d(
        run_offsets(n_positions.cumsum() // most), np.flatnonzero(n_positions > most) + 1
    )
    return [slice(*ends) for ends in pairwise(cuts.tolist())]


def most_positions(params: GraphParams) -> int:
    return max(CHUNK_PAIRS // params.pairs_per_symbol, 1)


class Corpus(NamedTuple):
    """Checked documents, and how to make graphs of them."""

    documents: list[Any]
    params: GraphParams
    lengths: Array  # before analysis, so only a guide; 0 where unknown

    @classmethod
    def read(cls, documents: Any, params: GraphParams) -> "Corpus":
        """Check a user's documents. A corpus has been checked, and only takes the parameters."""
        if isinstance(documents, cls):
            return cls(documents.documents, params, documents.lengths)
        checked = check_documents(documents, params.analyzer)
        return cls(checked, params, np.fromiter(map(length_hint, checked), np.int64, len(checked)))

    @property
    def loads(self) -> Array:
        """Roughly in proportion to the entries in each row of the matrix."""
        return self.lengths + 1

    def chunks(self, warn: bool) -> Iterator[Chunk]:
        """Yield at least one chunk.

        Without ``warn``, texts that are too short for an edge pass in silence: for sentences,
        senses and batches, whose positions would mean nothing to the user.
        """
        params, too_short = self.params, []
        for rows in bounded_slices(self.loads, _ANALYZED_AT_ONCE) or [slice(0, 0)]:
            analyzed = pad_each(analyze_each(self.documents[rows], params), params)
            lengths = lengths_of(analyzed)
            for row in (lengths <= params.lmin).nonzero()[0].tolist() if warn else ():
                document = self.documents[rows.start + row]
                if lengths[row] or (isinstance(document, str) and document):
                    too_short.append(rows.start + row)
            for part in chunk_slices(lengths + 1, params):
                yield Chunk.of(analyzed[part], params)
        remedy = f"An edge needs over `lmin={params.lmin}` symbols; lower it or set `pad=True`."
        warn_of_empty(too_short, len(self.documents), "texts are too short for an edge", remedy)


def warn_of_empty(positions: list[int], total: int, complaint: str, remedy: str) -> None:
    if positions:
        message = (
            f"{len(positions)} of {total} {complaint} (the first is at position {positions[0]}): "
            f"their graphs are empty and score 0. {remedy}"
        )
        warn_user(message, ShortTextWarning)
