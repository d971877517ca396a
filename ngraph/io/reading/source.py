"""A path or standard input as bytes or text that can be read more than once."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import IO, cast

import chardet

from ...exceptions import InputError
from ...utils.terminal import note

_HEAD_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_DOS_END = "\x1a"
_OPENING_FENCE = re.compile(r"```\w*")


def guess_encoding(data: bytes) -> str | None:
    """The encoding of some bytes, or None if they are not text."""
    return chardet.detect(
        data.removesuffix(_DOS_END.encode()),
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII text can pass for these
    )["encoding"]


def decode_bytes(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole small file's text."""
    codec = _codec(encoding or _announced_guess(data, name, io.BytesIO(data)))
    try:
        return data.decode(codec).removeprefix("\ufeff").removesuffix(_DOS_END)
    except UnicodeError:
        raise _undecodable(name, io.BytesIO(data), codec) from None


def _announced_guess(sample: bytes, name: str, lines: Iterable[bytes]) -> str:
    # Text in a code page seldom forms a character of UTF-8, so this is UTF-8 with damage.
    valid = sample.decode(errors="ignore")
    n_stray = len(sample) - len(valid.encode())
    if 0 < n_stray <= len(valid) - len(valid.encode("ascii", "ignore")) and b"\0" not in sample:
        raise _undecodable(name, lines, "utf-8")
    if (encoding := guess_encoding(sample)) is None:
        raise InputError(f"{name} does not look like text. If it is, give its `encoding`.")
    is_marked = _codec(encoding) in ("utf-8-sig", "utf-16", "utf-32")
    if not is_marked and sample.decode(encoding, "replace") != valid:
        note(f"{name}: guessed the encoding {encoding}; `encoding` overrides it.")
    return encoding


def _codec(encoding: str) -> str:
    try:
        name = codecs.lookup(encoding).name
        "".encode(name)  # refuses codecs such as base64
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding {encoding!r}; try utf-8 or cp1252.") from None
    return "utf-8-sig" if name == "utf-8" else name


def _undecodable(name: str, lines: Iterable[bytes], codec: str) -> InputError:
    decoder, number, near = codecs.getincrementaldecoder(codec)(), 1, ""
    try:
        for line in lines:
            number += decoder.decode(line).count("\n")
    except UnicodeDecodeError as error:
        near = f" near {error.object[max(error.start - 20, 0) : error.end + 10]!r}"
    except UnicodeError as error:
        near = f" ({error})"
    return InputError(
        f"{name}, line {number}: not valid {codec.removesuffix('-sig')}{near}. "
        "Give its `encoding`. If that is the right one, mend the line."
    )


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
        try:
            with (gzip.open if self.is_packed else open)(self.path, "rb") as file:
                yield cast(IO[bytes], file)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name} is a damaged gzip file: {error}.") from None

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
            file.seek(0)
            return _codec(_announced_guess(bytes(sample), self.name, file))

    def lines(self, newline: str | None = "") -> Iterator[str]:
        """The decoded lines with their ends; ``newline`` is that of :func:`open`."""
        encoding = self.encoding
        with self.binary() as file, io.TextIOWrapper(file, encoding, newline=newline) as text:
            try:
                yield from filter(None, (line.removesuffix(_DOS_END) for line in text))
            except UnicodeError:
                file.seek(0)
                raise _undecodable(self.name, file, encoding) from None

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
    if is_stdin and sys.stdin is None:
        raise InputError("Standard input is closed. Name a file instead.")
    if not is_stdin and Path(path).is_file():
        yield Source(Path(path), str(path), encoding)
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "input")
        with (
            nullcontext(sys.stdin.buffer) if is_stdin else open(path, "rb") as pipe,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(pipe, target)
        yield Source(copy, "standard input" if is_stdin else str(path), encoding)
