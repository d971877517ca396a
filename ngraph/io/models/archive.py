"""Model files: a ZIP archive of one JSON document and numeric arrays. No pickle."""

import io
import json
import math
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...exceptions import InputError, ModelFileError, ModelRebuildError
from ...utils.arrays import Array
from ..atomic import atomic_write
from .values import Decoder, Encoder, Rebuild, rebuild_any

FORMAT_NAME = "ngraph-model"
FORMAT_VERSION = 3
MAX_EXPANSION = 20
ALWAYS_ALLOWED_BYTES = 64 << 20

_DEFLATE_LEVEL = 4
_DOCUMENT = "model.json"
_ZIP_HEADER_BYTES = 30  # before the name of the first member
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def save_model(
    model: object, path: str | Path, *, private: bool = False, compress: bool = True
) -> None:
    """Save a model. The file is replaced whole or not at all, and holds no code.

    Parameters
    ----------
    model : estimator, NGramGraph or GraphSet
        One of ngraph's, or a pipeline of them and of scikit-learn's linear models, scalers and
        usual wrappers. A callable among the parameters cannot be saved.
    path : str or Path
    private : bool, default=False
        Make a new file readable by its owner alone.
    compress : bool, default=True
        Without it the file is several times larger, and faster to write and to open.
    """
    with atomic_write(path, private=private) as file:
        if _write(model, file, compress) > _unpacking_limit(file.tell()):
            file.seek(0)  # a nearly empty table shrank so far that load_model would refuse it
            file.truncate()
            _write(model, file, False)


def _write(model: object, file: IO[bytes], compress: bool) -> int:
    """Returns the size that the archive unpacks to."""
    encoder = Encoder(compress)
    document = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "model": encoder(model, "model")}
    document["vocabularies"] = encoder.vocabularies
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_entry(_DOCUMENT, compress), json.dumps(document, allow_nan=False))
        for number, (array, is_packed) in enumerate(encoder.arrays):
            entry = _entry(f"{number}.npy", is_packed)
            if is_packed:
                np.save(buffer := io.BytesIO(), array, allow_pickle=False)
                archive.writestr(entry, buffer.getvalue(), compresslevel=_DEFLATE_LEVEL)
                continue
            with archive.open(entry, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
        return sum(entry.file_size for entry in archive.infolist())


def _entry(name: str, deflate: bool) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # dated 1980, so the bytes do not depend on the clock
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    entry.compress_type = zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED
    return entry


def load_model(path: str | Path) -> Any:
    """Open a file written by :func:`save_model`. Nothing in the file is run as code.

    Parameters
    ----------
    path : str or Path

    Returns
    -------
    estimator, NGramGraph or GraphSet

    Raises
    ------
    ngraph.exceptions.ModelFileError
        If the file is no model, is damaged, or is of a newer format.
    """
    return read_model(path, rebuild_any)


def read_model(path: str | Path, rebuild: Rebuild) -> Any:
    """:func:`load_model`, where ``rebuild`` says what each stored estimator becomes."""
    document = None
    with open(path, "rb") as file:
        try:
            document, arrays = _read(file, path)
            # Each array once, or the limit on unpacking would mean nothing.
            return Decoder(arrays.pop, document["vocabularies"], rebuild)(document["model"])
        except ModelFileError:
            raise
        except _DAMAGE as error:
            cause = f"{type(error).__name__}: {error!s:.200}"
            if document is None or isinstance(error, InputError):
                problem = f"{path} is not an ngraph model, or is cut short or damaged ({cause})."
                raise ModelFileError(problem) from error
            raise ModelRebuildError(
                f"{path} passes its checksums but cannot be rebuilt ({cause}). Unless it was "
                "edited, it is not damaged: keep it."
            ) from error


def is_model_file(path: str | Path) -> bool:
    """Whether a file starts as a model file does, even if the rest is damaged."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        header = file.read(_ZIP_HEADER_BYTES + len(_DOCUMENT))
    return header.startswith(b"PK") and header[_ZIP_HEADER_BYTES:] == _DOCUMENT.encode()


def stored_class(path: str | Path) -> str | None:
    """The name of the estimator in a model file, without loading it; None for any other file."""
    return next(iter(stored_classes(path)), None)


def stored_classes(path: str | Path) -> list[str]:
    """The names of all the estimators in a model file, the outermost first."""
    names = []

    def note_class(node: dict[str, Any]) -> dict[str, Any]:
        if "estimator" in node and len(node) == 1:
            names.append(str(node["estimator"]["class"]))
        return node

    try:
        with zipfile.ZipFile(path) as archive, archive.open(_DOCUMENT) as member:
            text = member.read(_unpacking_limit(os.path.getsize(path)))
        document = json.loads(text, object_hook=note_class)
        is_ours = document["format"] == FORMAT_NAME and "estimator" in document["model"]
        return names[::-1] if is_ours else []
    except _DAMAGE:
        return []


def _unpacking_limit(file_size: int) -> int:
    return max(MAX_EXPANSION * file_size, ALWAYS_ALLOWED_BYTES)


def _read(file: IO[bytes], path: str | Path) -> tuple[Any, dict[int, Array]]:
    with zipfile.ZipFile(file) as archive:
        limit = _unpacking_limit(os.fstat(file.fileno()).st_size)
        if sum(entry.file_size for entry in archive.infolist()) > limit:
            raise ModelFileError(
                f"{path} unpacks to more than the limit of {limit:,} bytes for a file of its size."
            )

        def open_member(name: str) -> IO[bytes]:
            # The other methods unpack without a bound, whatever size the archive declares.
            if archive.getinfo(name).compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            ):
                raise InputError("unsupported compression")
            return archive.open(name)

        with open_member(_DOCUMENT) as member:
            document = json.loads(member.read(archive.getinfo(_DOCUMENT).file_size))
        if document["format"] != FORMAT_NAME or document["version"] < 1:
            raise InputError("another format")
        if document["version"] > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} has format version {document['version']}, but this ngraph reads up to "
                f"{FORMAT_VERSION}. Upgrade ngraph."
            )

        def read_array(name: str) -> Array:
            with open_member(name) as member:
                np.lib.format.read_magic(member)
                shape, _, dtype = np.lib.format.read_array_header_1_0(member)
                size = member.tell() + math.prod(shape) * dtype.itemsize
                if dtype.kind not in "biuf" or size != archive.getinfo(name).file_size:
                    raise InputError("not a numeric array")
                member.seek(0)
                return np.asarray(np.lib.format.read_array(member, allow_pickle=False))

        names = (name for name in archive.namelist() if re.fullmatch(r"\d+\.npy", name))
        return document, {int(name[:-4]): read_array(name) for name in dict.fromkeys(names)}
