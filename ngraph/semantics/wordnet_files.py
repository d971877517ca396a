"""Reading the WordNet 3.0 database: each file when first needed, each line when asked for."""

import os
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ..exceptions import InputError

FILE_OF = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_POS_OF_DIGIT = dict(zip("12345", "nvara", strict=True))  # 5 is a satellite adjective
_NEEDED = ["index.sense", *(f"data.{name}" for name in FILE_OF.values())]
_NEEDED += [f"{name}.exc" for name in FILE_OF.values()]
_USUAL_FOLDERS = ("/usr/share/wordnet", "~/nltk_data/corpora/wordnet")
_ANTONYM = "!"


class Entry(NamedTuple):
    """A line of the sense index."""

    pos: str
    rank: int
    key: str
    synset: str
    times_tagged: int


class Synset(NamedTuple):
    lemmas: tuple[str, ...]
    gloss: str
    links: tuple[str, ...]  # to other synsets, antonyms apart


def find_folder(path: str | os.PathLike[str] | None) -> Path:
    """The folder with the database: the given one, ``$WNSEARCHDIR``, or a usual one."""
    given = path or os.environ.get("WNSEARCHDIR")
    folders = [Path(each).expanduser() for each in ([given] if given else _USUAL_FOLDERS)]
    for folder in (each / inner for each in folders for inner in ("", "dict")):
        if all((folder / name).is_file() for name in _NEEDED):
            return folder
    missing = next(name for name in _NEEDED if not (folders[0] / name).is_file())
    raise InputError(
        f"No WordNet 3.0 database in {folders[0]}: {missing} is missing. On Debian or Ubuntu, run "
        "'apt install wordnet-base wordnet-sense-index'. Elsewhere, unpack WordNet 3.0 from "
        "wordnet.princeton.edu, or NLTK's wordnet.zip, and give its folder or set WNSEARCHDIR."
    )


class Database:
    """WordNet's files. A synset is named by part of speech and offset, as in ``n08420278``."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._parsed: dict[str, Synset] = {}

    def _lines(self, name: str) -> list[str]:
        lines = (self.folder / name).read_text("utf-8", "replace").split("\n")
        return [line for line in lines if line and line[0] != " "]  # the licence is indented

    @cached_property
    def index(self) -> list[str]:
        return sorted(self._lines("index.sense"))

    @cached_property
    def records(self) -> dict[str, str]:
        return {
            pos + line[:8]: line
            for pos, name in FILE_OF.items()
            for line in self._lines(f"data.{name}")
        }

    @cached_property
    def irregular(self) -> dict[str, dict[str, list[str]]]:
        """Part of speech -> inflected form -> base forms."""
        forms: dict[str, dict[str, list[str]]] = {pos: {} for pos in FILE_OF}
        for pos, name in FILE_OF.items():
            for form, *bases in map(str.split, self._lines(f"{name}.exc")):
                forms[pos].setdefault(form, []).extend(bases)
        return forms

    def entries(self, lemma: str, pos: str) -> list[Entry]:
        """A lemma's senses in one part of speech, by rank."""
        start = bisect_left(self.index, f"{lemma}%")
        if start == len(self.index) or not self.index[start].startswith(f"{lemma}%"):
            return []
        lines = self.index[start : bisect_left(self.index, f"{lemma}&", start)]
        digit = len(lemma) + 1
        return sorted(self.entry(line) for line in lines if _POS_OF_DIGIT.get(line[digit]) == pos)

    def entry(self, line: str) -> Entry:
        try:
            key, offset, rank, count = line.split()
            pos = _POS_OF_DIGIT[key.partition("%")[2][0]]
            return Entry(pos, int(rank), key, pos + offset, int(count))
        except (LookupError, ValueError):
            raise self._damaged(f"the index line {line!r:.60}") from None

    def synset(self, name: str) -> Synset:
        if name not in self._parsed:
            try:
                self._parsed[name] = _parse_synset(self.records[name])
            except (LookupError, ValueError):
                raise self._damaged(f"the synset {name!r}") from None
        return self._parsed[name]

    def _damaged(self, what: str) -> InputError:
        return InputError(
            f"Cannot read {what} of WordNet in {self.folder}. Its files are damaged or from "
            "different releases; install it again."
        )


def _parse_synset(line: str) -> Synset:
    """``offset file type n_lemmas (lemma id)... n_links (kind offset pos ends)... | gloss``"""
    head, gloss = line.split("|", 1)
    fields = head.split()
    end = 4 + 2 * int(fields[3], 16)
    # An adjective may carry its position in brackets, as in "galore(ip)".
    lemmas = tuple(word.partition("(")[0].replace("_", " ") for word in fields[4:end:2])
    links = [
        fields[at + 2].replace("s", "a") + fields[at + 1]
        for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4)
        if fields[at] != _ANTONYM
    ]
    return Synset(lemmas, gloss.strip(), tuple(dict.fromkeys(links)))
