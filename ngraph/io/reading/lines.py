"""Formats made of lines: one text a line, fastText's, and FASTA."""

import re
from collections.abc import Iterator

from ...exceptions import InputError
from .source import Source
from .structured import as_cell
from .table import ReadOptions, Row, Table

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]?", re.ASCII)


def text_lines(source: Source) -> Iterator[str]:
    """Only a line feed ends a line, as in ``wc -l``; in a file with none, a carriage return."""
    for number, line in enumerate(source.lines("\n")):
        if line.endswith("\n"):
            yield line[:-1].removesuffix("\r")
        else:
            yield from [line] if number else line.removesuffix("\r").split("\r")


def read_lines(source: Source, options: ReadOptions) -> Table:
    lines = text_lines(source)
    name = next(lines, "").strip() if options.header else "text"
    return Table(source.name, [name], ([line] for line in lines))


def read_fasttext(source: Source, options: ReadOptions) -> Table:
    def label(line: str) -> str:
        labels = list(dict.fromkeys(FASTTEXT_LABEL.findall(line)))
        return as_cell(labels) if len(labels) > 1 else "".join(labels)

    has_lists = any(len(set(FASTTEXT_LABEL.findall(line))) > 1 for line in text_lines(source))
    rows = ([label(x), FASTTEXT_LABEL.sub("", x)] for x in text_lines(source) if x.strip())
    return Table(source.name, ["label", "text"], rows, {"label"} if has_lists else set())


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
