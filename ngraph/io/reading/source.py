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
from contextlib import contextmanager, nullcontext
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, cast

from ...exceptions import InputError
from ...utils.terminal import caution

_HEAD_BYTES = 1 << 16
_SAMPLE_BYTES = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_DOS_END = "\x1a"
# A control byte or two can make plain text pass for these, so they need their byte order mark.
_UNMARKED = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def guess_encoding(data: bytes) -> str | None:
    """The encoding of some bytes, or None if they are not text."""
    import chardet  # late, as most mail names its encoding

    return chardet.detect(
        data.removesuffix(_DOS_END.encode()),
        max_bytes=len(data) + 1,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.ALL & ~chardet.EncodingEra.MAINFRAME,
        exclude_encodings=["utf-7", "hz", *_UNMARKED],  # plain ASCII passes for the first two
    )["encoding"]


def known_codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # refuses codecs such as base64
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding {encoding!r}; try utf-8 or cp1252.") from None


class Source:
    """One file, unpacked on the way if it is gzipped."""

    def __init__(self, path: Path, name: str, encoding: str | None):
        self.path = path
        self.name = name
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix
        self._given_encoding = encoding
        with path.open("rb") as file:
            self.is_packed = file.read(2) == _GZIP_MAGIC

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
            return known_codec(self._given_encoding)
        with self.binary() as file:
            # After the start, only lines outside ASCII say anything, however late they come.
            sample = bytearray(file.read(_HEAD_BYTES) + file.readline())
            for line in file:
                if len(sample) > _SAMPLE_BYTES:
                    break
                if not line.isascii():
                    sample += line
        # Text in a code page seldom forms a character of UTF-8, so this is UTF-8 with damage.
        valid = sample.decode(errors="ignore")
        n_stray = len(sample) - len(valid.encode())
        if 0 < n_stray <= len(valid) - len(valid.encode("ascii", "ignore")) and 0 not in sample:
            raise self._undecodable("utf-8")
        if (guess := guess_encoding(bytes(sample))) is None:
            raise InputError(
                f"{self.name} does not look like text. If it is, give its `encoding`, such as "
                "utf-8 or utf-16-le."
            )
        is_marked = known_codec(guess) in ("utf-8-sig", "utf-16", "utf-32")
        if not is_marked and sample.decode(guess, "replace") != valid:
            caution(f"{self.name}: guessed the encoding {guess}; `encoding` overrides it.")
        return known_codec(guess)

    def _undecodable(self, codec: str) -> InputError:
        decoder, number, near = codecs.getincrementaldecoder(codec)(), 1, ""
        try:
            with self.binary() as file:
                for line in file:
                    number += decoder.decode(line).count("\n")
        except UnicodeDecodeError as error:
            near = f" near {error.object[max(error.start - 20, 0) : error.end + 10]!r}"
        except UnicodeError as error:
            near = f" ({error})"
        return InputError(
            f"{self.name}, line {number}: not valid {codec.removesuffix('-sig')}{near}. "
            "Give its `encoding`. If that is the right one, mend the line."
        )

    def lines(self, newline: str | None = "") -> Iterator[str]:
        """The decoded lines with their ends; ``newline`` is that of :func:`open`."""
        with self.binary() as file, io.TextIOWrapper(file, self.encoding, newline=newline) as text:
            try:  # files that are joined end to end bring their byte order marks along
                yield from filter(None, (x.lstrip("\ufeff").removesuffix(_DOS_END) for x in text))
            except UnicodeError:
                raise self._undecodable(self.encoding) from None

    def opening(self, n_lines: int) -> list[str]:
        """The first lines of a table that are not blank."""
        return list(islice(filter(str.strip, self.table_lines(None)), n_lines))

    def table_lines(self, newline: str | None = "") -> Iterator[str]:
        """The lines of a table. A Markdown fence around the whole of it becomes blank lines."""
        if not re.fullmatch(r"\s*```\w*\s*", next(filter(str.strip, self.lines(None)), "")):
            return self.lines(newline)
        inside = re.sub(r"```\w*", "", "".join(self.lines()), count=1)
        return io.StringIO(re.sub(r"(?<=[\r\n])[ \t]*```\s*\Z", "", inside), newline)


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
