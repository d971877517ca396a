"""How an estimator hands its fitted state to a model file, and takes it back."""

from typing import Any, ClassVar


class SavedAttributes:
    """For estimators whose state is plain attributes. The names are part of the file format."""

    _saved: ClassVar[tuple[str, ...]] = ()

    def _export_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._saved}

    def _import_state(self, state: dict[str, Any]) -> None:
        for name in self._saved:
            setattr(self, name, state[name])
