"""A path or standard input as bytes or text that can be read more than once."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import chardet

from ...exceptions import InputError
from ...utils.terminal import note

_HEAD_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_CONTROL_BYTES = bytes(range(32)).translate(None, b"\n\r")
_OPENING_FENCE = re.compile(r"```\w*")


def guess_encoding(data: bytes) -> str | None:
    """The encoding of some bytes, or None if they are not text."""
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII text can pass for these
    )["encoding"]
    # One stray ESC or NUL in a short text makes chardet see binary data, or UTF-16.
    if encoding is None or encoding.lower().startswith(("utf-16", "utf-32")):
        n_controls = len(data) - len(data.translate(None, _CONTROL_BYTES))
        if 0 < n_controls <= max(len(data) / 5, 1) and (encoding is None or data.count(0) <= 2):
            with suppress(UnicodeDecodeError):
                data.decode()
                return "utf-8"
    return encoding


def decode_bytes(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole small file's text."""
    with _explaining_errors(name):
        return data.decode(_codec(encoding or _announced_guess(data, name))).removeprefix("\ufeff")


def _announced_guess(sample: bytes, name: str) -> str:
    encoding = guess_encoding(sample)
    if encoding is None:
        raise InputError(f"{name} does not look like text. If it is, give its `encoding`.")
    if not sample.isascii() and not encoding.lower().startswith("utf"):
        note(f"{name}: guessed the encoding {encoding}; `encoding` overrides it.")
    return encoding


def _codec(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)  # refuses codecs such as base64
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}; try utf-8 or cp1252.") from None
    return "utf-8-sig" if name == "utf-8" else name


@contextmanager
def _explaining_errors(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 20, 0) : error.end + 10]
        raise InputError(
            f"{name} is not valid {error.encoding} near {near!r}. Give its `encoding`."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name} is a damaged gzip file: {error}.") from None


class Source:
    """One file, unpacked on the way if it is gzipped."""

    def __init__(self, path: Path, name: str, encoding: str | None):
        self.path = path
        self.name = name
        self._given_encoding = encoding
        with path.open("rb") as file:
            self.is_packed = file.read(2) == _GZIP_MAGIC

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with (
            _explaining_errors(self.name),
            (gzip.open if self.is_packed else open)(self.path, "rb") as file,
        ):
            yield cast(IO[bytes], file)

    @cached_property
    def encoding(self) -> str:
        if self._given_encoding:
            return _codec(self._given_encoding)
        with self.binary() as file:
            # After the start, only lines outside ASCII say anything, however late they come.
            sample = bytearray(file.read(_HEAD_BYTES) + file.readline())
            for line in file:
                if len(sample) > _SAMPLE_BYTES:
                    break
                if not line.isascii():
                    sample += line
        return _codec(_announced_guess(bytes(sample), self.name))

    def lines(self, newline: str | None = "") -> Iterator[str]:
        """The decoded lines with their ends; ``newline`` is that of :func:`open`."""
        encoding = self.encoding
        with self.binary() as file, io.TextIOWrapper(file, encoding, newline=newline) as text:
            yield from text

    def table_lines(self, newline: str | None = "") -> Iterator[str]:
        """The lines of a table. A Markdown fence around the whole of it becomes blank lines."""
        lines = self.lines(newline)
        for line in lines:
            is_fenced = _OPENING_FENCE.fullmatch(line.strip())
            yield "\n" if is_fenced else line
            if is_fenced:
                break
            if line.strip():
                yield from lines
        held: list[str] = []  # a fence and the blank lines after it, until more text follows
        for line in lines:
            if line.strip():
                yield from held
                held = []
            if held or line.strip() == "```":
                held.append(line)
            else:
                yield line


@contextmanager
def open_source(path: str | Path, encoding: str | None) -> Iterator[Source]:
    """``-`` is standard input. It and other pipes go to a private temporary file first."""
    is_stdin = str(path) == "-"
    if not is_stdin and Path(path).is_file():
        yield Source(Path(path), str(path), encoding)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with copy.open("wb") as target:
            if is_stdin:
                shutil.copyfileobj(sys.stdin.buffer, target)
            else:
                with open(path, "rb") as pipe:
                    shutil.copyfileobj(pipe, target)
        yield Source(copy, "standard input" if is_stdin else str(path), encoding)
