"""Numbers, dates and codes: cells that are equal or not, however alike they look."""

import numpy as np
import regex

from ..utils.arrays import Array, lengths_of, number_as_seen, number_keys
from .records import Cells

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)
}
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>[12]\d{3})"
_DATE = regex.compile(
    rf"(?:{_YEAR} (?P<month>\d\d?) {_DAY}|{_YEAR}(?P<month>0\d|1[0-2])(?P<day>[0-3]\d)"
    rf"|{_DAY} ?(?P<name>[a-z]+) ?{_YEAR}|(?P<name>[a-z]+) {_DAY} {_YEAR}"
    rf"|(?P<either>\d\d?) {_DAY} {_YEAR})(?:[ t](?P<time>\d.*))?"
)
_NUMBER = regex.compile(r"-?\d+(?:\.\d+)?")
_PART = regex.compile(rf"{_NUMBER.pattern}|[^\d\s]+")
_LEADING_ZEROS = regex.compile(r"(?<![\d.])0+(?=\d)")
_QUANTITY = regex.compile(
    r"(?:\p{Sc} )?(-?[0-9]{1,15}(?:\.[0-9]+)?)(?: ?(?:[\p{Sc}%]|\p{L}{1,3}))?"
)
_PHONE = regex.compile(r"[0-9 ]{7,30}")
_LOCAL_DIGITS, _NATIONAL_DIGITS, _FULL_DIGITS, _MAX_DIGITS = 7, 9, 10, 18  # of a telephone number
_COUNTRY_DIGITS = 3
_MAX_TYPED = 32  # characters; a longer value was hardly typed by hand


class ValueCheck:
    """Compares those cells of a column that are dates, or half digits or more."""

    def __init__(self, cells: Cells):
        readings = list(map(_readings, cells.texts))
        self.is_value = np.fromiter((bool(own[0]) for own in readings), bool)
        keys = number_as_seen(key for own in readings for key in own)[1]
        self.keys, *self.other_readings = keys.reshape(-1, 3).T
        self.numbers = number_as_seen(map(_numbers, cells.texts, (own[0] for own in readings)))[1]
        digits = list(map(_phone_digits, cells.texts))
        self.phones = np.fromiter((int(own or 0) for own in digits), np.int64)
        self.n_digits = np.fromiter(map(len, digits), np.int64)
        self._texts = np.array(cells.texts, object)

    def are_equal(self, cells: Array) -> Array:
        """For pairs of values: whether they are one value written in two ways."""
        keys = self.keys[cells]
        is_equal = keys[0] == keys[1]
        for readings in self.other_readings:
            is_equal |= (readings[cells] == keys[::-1]).any(axis=0)
        # Without its country, a telephone number still is one line's. Without its area it is not.
        fewer, more = np.sort(self.n_digits[cells], axis=0)
        is_whole = (more == fewer) | (fewer >= _NATIONAL_DIGITS) & (more - fewer <= _COUNTRY_DIGITS)
        return is_equal | (is_whole & self.end_alike(cells))

    def are_slips(self, cells: Array) -> Array:
        """For pairs of values: whether one character is changed, or two neighbours are swapped."""
        used, places = number_keys(cells.ravel())
        texts = self._texts[used].tolist()
        lengths, places = lengths_of(texts), places.reshape(cells.shape)
        width = int(lengths.max(initial=1).clip(max=_MAX_TYPED))
        characters = np.array(texts, f"U{width}").view(np.uint32).reshape(-1, width)
        n_changed, has_swap = np.zeros(cells.shape[1], np.int8), np.zeros(cells.shape[1], bool)
        before = np.zeros(cells.shape, np.uint32)
        for at_position in characters.T:
            own = at_position[places]
            is_changed = own[0] != own[1]
            n_changed += is_changed
            has_swap |= is_changed & (own == before[::-1]).all(axis=0)
            before = own
        return (n_changed == 1 + has_swap) & (lengths[places] <= width).all(axis=0)

    def end_alike(self, cells: Array) -> Array:
        """For pairs of cells: whether one is a telephone number that ends with the other."""
        fewer, more = np.sort(self.n_digits[cells], axis=0)
        endings = self.phones[cells] % 10**fewer
        may_be_cut = (fewer >= _LOCAL_DIGITS) & ((more >= _FULL_DIGITS) | (more == fewer))
        return may_be_cut & (endings[0] == endings[1])


def _readings(text: str) -> tuple[str, str, str]:
    """A key that equal values share, and two more that this one may stand for; blank for text.

    ``03/04/2024`` equals both ISO dates that it may mean, but not ``04/03/2024``.
    """
    n_digits = sum(map(str.isdigit, text))
    date = _DATE.fullmatch(text.lower()) if n_digits >= 5 else None
    if date and (date["name"] is None or date["name"] in _MONTH_NUMBERS):
        time = regex.sub(r"[0 z]+$", "", date["time"] or "")
        day = int(date["day"])
        month = _MONTH_NUMBERS.get(date["name"] or "") or int(date["month"] or date["either"])
        key, swapped = (f"{date['year']}/{a}/{b} {time}" for a, b in ((month, day), (day, month)))
        return (f"{key}?", key, swapped) if date["either"] else (key, key, key)
    if 2 * n_digits < len(text) - text.count(" "):
        return "", "", ""
    key = " ".join(_PART.findall(_LEADING_ZEROS.sub("", text)))
    return key, key, key


def _numbers(text: str, key: str) -> str:
    """The numbers in a value. A long one may be grouped in any way, unlike a date."""
    digits = "".join(_NUMBER.findall(text))
    if not digits:  # then the key has none either
        return ""
    is_long = len(digits) >= _FULL_DIGITS and "/" not in key
    return digits if is_long else " ".join(_NUMBER.findall(key))


def _phone_digits(text: str) -> str:
    if not _PHONE.fullmatch(text):
        return ""
    digits = text.replace(" ", "").lstrip("0")
    is_other = len(digits) > _MAX_DIGITS or digits.endswith("00000") or _DATE.fullmatch(text)
    return "" if is_other else digits  # round sums end alike all the time


def quantities(cells: Cells) -> Array | None:
    """Each text's number, or NaN, if the column holds measures such as prices.

    Whole numbers may as well be codes, of which neighbours have nothing in common.
    """
    matches = map(_QUANTITY.fullmatch, cells.texts)
    numbers = np.fromiter((float(match[1]) if match else np.nan for match in matches), float)
    is_number = ~np.isnan(numbers)
    if 2 * is_number.sum() <= len(numbers) or not (numbers[is_number] % 1).any():
        return None
    return numbers


def closeness(numbers: Array, pairs: Array) -> Array:
    """From 0 to 1: how few of the column's numbers lie between the two, on a log scale."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    low, high = np.sort(numbers[pairs], axis=0)
    between = ordered.searchsorted(high, "right") - ordered.searchsorted(low)
    return 1 - np.log(np.maximum(between / 2, 1)) / np.log(max(len(ordered) / 2, 2))
