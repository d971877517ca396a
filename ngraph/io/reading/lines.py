"""Formats made of lines: one text a line, fastText's, and FASTA."""

import re
from collections.abc import Iterator

from ...exceptions import InputError
from .source import Source
from .table import ReadOptions, Row, Table

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]?")


def text_lines(source: Source) -> Iterator[str]:
    """Only a line feed ends a line, as in ``wc -l``. A carriage return before it is dropped."""
    for line in source.lines("\n"):
        yield line[:-1].removesuffix("\r") if line.endswith("\n") else line


def read_lines(source: Source, options: ReadOptions) -> Table:
    lines = text_lines(source)
    name = next(lines, "").strip() if options.header else "text"
    return Table(source.name, [name], ([line] for line in lines))


def read_fasttext(source: Source, options: ReadOptions) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(text_lines(source), 1):
            labels = FASTTEXT_LABEL.findall(line)
            if len(set(labels)) > 1 and options.needs_columns:
                raise InputError(
                    f"{source.name}, line {number}: the labels {labels}. A text can have only one."
                )
            if line.strip():
                yield [labels[0] if labels else "", FASTTEXT_LABEL.sub("", line)]

    return Table(source.name, ["label", "text"], rows())


def read_fasta(source: Source, options: ReadOptions) -> Table:
    def rows() -> Iterator[Row]:
        title: list[str] | None = None
        parts: list[str] = []
        for number, line in enumerate(source.lines(None), 1):
            if line.startswith(">"):
                if title is not None:
                    yield [*title, "".join(parts)]
                title, parts = [*line[1:].strip().split(None, 1), "", ""][:2], []
            elif line.strip() and not line.startswith(";"):
                if title is None:
                    raise InputError(f"{source.name}, line {number}: expected a '>' title line.")
                parts += line.upper().split()  # lower case only marks repeats
        if title is not None:
            yield [*title, "".join(parts)]

    return Table(source.name, ["id", "description", "text"], rows())
