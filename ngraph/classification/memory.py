"""How much memory learning takes. The figures are measured peaks, rounded up."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from ..kernels.tables import padded_width
from ..utils.memory import lack_of_room, room_for
from ..utils.parallel import count_threads
from .margin_learning import block_width
from .margin_solver import KEPT_ENTRIES

WORK = "Training on these graphs"
_PER_EDGE = 50
_PER_COUNTED_ENTRY = 24  # evidence and centroids hold tables of classes x edges
_CLASSES_PER_BYTE, _MOST_PER_ENTRY = 20, 25  # the sparse class graphs, for each entry
# For a stream: bytes for each hashed column, each value of the model, and each pair of a bucket.
_PER_COLUMN, _PER_VALUE, _PER_PAIR, _MOST_VALUES = 60, 24, 13, 1 << 24
_SMALLEST_BUCKET = 1 << 22


@dataclass(frozen=True)
class Learning:
    n_texts: int
    n_classes: int
    by_margin: bool
    n_jobs: int | None

    def bytes_for(self, n_entries: float, n_edges: float) -> float:
        """Beside the matrix and its vocabulary."""
        if not self.by_margin:
            return _PER_EDGE * n_edges + _PER_COUNTED_ENTRY * n_entries
        weighted = 8 * min(n_entries, KEPT_ENTRIES)
        graphs = n_entries * min(self.n_classes / _CLASSES_PER_BYTE, _MOST_PER_ENTRY)
        n_shared = min(0.6 * n_edges + n_entries / 50, n_edges, n_entries / 2)
        return _PER_EDGE * n_edges + weighted + graphs + self._tables(n_shared, self.n_texts)

    def require_room(self, matrix: csr_array) -> None:
        """For graphs that are already built."""
        needed = self.bytes_for(matrix.nnz, matrix.shape[1])
        if needed > (room := room_for(needed, has_begun=True)):
            remedy = "Use fewer texts, a lower `lmax` or `dwin`, or train on a stream."
            raise lack_of_room(WORK, needed, room, remedy)

    def bucket_pairs(self, n_features: int, n_pairs: int, usual: int) -> int:
        """How many of a stream's pairs to learn at once: the ``usual`` number, if there is room."""
        room = room_for(self._for_stream(n_features, n_pairs, usual), self.n_jobs)
        while (needed := self._for_stream(n_features, n_pairs, usual)) > room:
            if (usual := usual // 2) < _SMALLEST_BUCKET:
                remedy = self.stream_remedy(room).strip() or "Use fewer texts."
                raise lack_of_room("Training on this stream", needed, room, remedy)
        return usual

    def stream_remedy(self, room: float) -> str:
        """The most hashed columns that a stream of any length has room for."""
        for n_features in (1 << bits for bits in range(22, 15, -1)):
            if self._for_stream(n_features, 1 << 60, _SMALLEST_BUCKET) < 0.9 * room:
                return f" With `n_features={n_features}` the texts are learned a part at a time."
        return ""

    def _for_stream(self, n_features: int, n_pairs: int, bucket: int) -> float:
        bucket = min(bucket, n_pairs)
        n_values = min(n_features * self.n_classes, max(4 * n_features, _MOST_VALUES), n_pairs)
        tables = self._tables(min(n_features, bucket / 8), self.n_texts * bucket / max(n_pairs, 1))
        return _PER_COLUMN * n_features + _PER_VALUE * n_values + _PER_PAIR * bucket + tables

    def _tables(self, n_shared: float, n_texts: float) -> float:
        """The solver's dense tables: of the shared edges, and four of the texts."""
        width = block_width(
            int(n_shared), int(n_texts), self.n_classes if self.n_classes > 2 else 1
        )
        n_later = (self.n_classes - 1) // width if self.n_classes > 2 else 0
        n_at_once = min(count_threads(self.n_jobs), n_later) if n_later > 1 else 1
        return 4 * padded_width(width) * (n_shared + 4 * n_texts) * n_at_once
