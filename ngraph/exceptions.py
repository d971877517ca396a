"""The errors and warnings that ngraph raises on purpose. Any other exception is a bug."""

__all__ = [
    "InputError",
    "MissingExtraError",
    "ModelFileError",
    "ModelRebuildError",
    "SearchLimitError",
    "ShortTextWarning",
    "SummaryWarning",
]


class InputError(ValueError):
    """An argument, a text or a file cannot be used. The message names the cause and a remedy.

    It puts Python arguments in backticks, which the command line replaces by its options.
    """


class ModelFileError(InputError):
    """A file is not a model that this version can open."""


class ModelRebuildError(ModelFileError):
    """An intact model file does not open: either it was edited, or ngraph has a bug."""


class SearchLimitError(InputError):
    """A search used up its bound on work before it had found every answer."""


class MissingExtraError(ImportError):
    """A feature needs an optional dependency. The message says how to install it."""


class ShortTextWarning(UserWarning):
    """A text that is not empty was too short to have an edge."""


class SummaryWarning(UserWarning):
    """No sentence fits a summary's limit, or none matches the query."""
