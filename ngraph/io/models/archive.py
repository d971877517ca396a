"""Model files: a ZIP archive of one JSON document and numeric arrays. No pickle."""

import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...exceptions import InputError, ModelFileError
from ...utils.arrays import Array
from ..atomic import atomic_write
from .values import Decoder, Encoder

FORMAT_NAME = "ngraph-model"
FORMAT_VERSION = 1
# We store arrays uncompressed, so only a repacked or hostile file unpacks to more than its size.
MAX_EXPANSION = 20
ALWAYS_ALLOWED_BYTES = 64 << 20

_DOCUMENT = "model.json"
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
)


def save_model(model: Any, path: str | Path, *, private: bool = False) -> None:
    """Save an ngraph estimator, or a pipeline of them that may end in a linear model.

    The file is replaced whole or not at all, and the same model gives the same bytes. A callable
    among the parameters cannot be saved. Graphs and sets of graphs can. With ``private``, a new
    file can be read by its owner alone.
    """
    encoder = Encoder()
    document = {"format": FORMAT_NAME, "version": FORMAT_VERSION, "model": encoder(model, "model")}
    document["vocabularies"] = encoder.vocabularies
    with atomic_write(path, private=private) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_entry(_DOCUMENT), json.dumps(document, allow_nan=False))
        for number, array in enumerate(encoder.arrays):
            with archive.open(_entry(f"{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # dated 1980, so the bytes do not depend on the clock
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    return entry


def load_model(path: str | Path) -> Any:
    """Open a file written by :func:`save_model`. Nothing in the file is run as code."""
    with open(path, "rb") as file:
        try:
            return _read(file, path)
        except ModelFileError:
            raise
        except _DAMAGE as error:
            raise ModelFileError(
                f"{path} is not an ngraph model, or is cut short or damaged "
                f"({type(error).__name__}: {error!s:.200})."
            ) from error


def stored_class(path: str | Path) -> str | None:
    """The name of the estimator in a model file, without loading it; None for any other file."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_DOCUMENT) as member:
            document = json.loads(member.read(_unpacking_limit(os.path.getsize(path))))
        is_ours = document["format"] == FORMAT_NAME
        return str(document["model"]["estimator"]["class"]) if is_ours else None
    except _DAMAGE:
        return None


def _unpacking_limit(file_size: int) -> int:
    return max(MAX_EXPANSION * file_size, ALWAYS_ALLOWED_BYTES)


def _read(file: IO[bytes], path: str | Path) -> Any:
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
        unread = set(archive.namelist())

        def read_array(number: int) -> Array:
            unread.remove(f"{number}.npy")  # once each, or the limit above would mean nothing
            with open_member(f"{number}.npy") as member:
                array: Array = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1) or array.dtype.kind not in "biuf":
                    raise InputError("not a numeric array")
            return array

        return Decoder(read_array, document["vocabularies"])(document["model"])
