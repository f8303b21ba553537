"""Reading instance files line by line, with errors that name the file and the line."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from io import StringIO
from itertools import dropwhile, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from lkgym.errors import InputError

Line = tuple[int, str]  # its number and its text

LONGEST_LINE = 2**26  # characters; the largest instances fit on one line
_BATCH = 2**18  # characters parsed at a time

_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
_STARTS_NUMBER = re.compile(r"[+-]?\.?\d")
_COMMENT = re.compile(r"#(?!N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE)!)|//")  # but not a spreadsheet's error
_SPACE = re.compile(r"\s|$")
_QUOTED_COMMA = re.compile(r'(?:^|[,;\s])"[+-]?[\d.]+,\d[\d.,]*"')
_GAP = re.compile(r"(?<=[^\s,;])\s+[^\s,;]|[,;]\s*[,;]")  # two words in one cell, or an empty cell


class FileError(InputError):
    """An input error that already says where it is."""


def file_error(path: Path, cause: str, line: int | None = None) -> FileError:
    return FileError(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")


def file_warning(path: Path, cause: str) -> None:
    warnings.warn(f"{path}: {cause}", stacklevel=2)


@contextmanager
def reading(path: Path, line: int | None = None) -> Iterator[None]:
    """Put the file's name on errors that lack it, such as an instance's own checks."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise file_error(path, str(error), line) from None
    except OSError as error:
        raise file_error(path, f"{error.strerror}.") from None


def lines(path: Path) -> Iterator[Line]:
    """Each line that is not blank, without its comment, and with a spreadsheet's cells as words.

    They are read on demand, so that a reader can refuse a file by its header. Only titles and comments
    hold letters beyond ASCII, so bytes that are not UTF-8 do no harm.
    """
    with reading(path), _open(path) as file:
        yield from _cleaned(file, path)


def _open(path: Path) -> TextIO:
    return open(path, encoding="utf-8-sig", errors="replace")


def _cleaned(file: TextIO, path: Path) -> Iterator[Line]:
    for number, text in enumerate(iter(partial(file.readline, LONGEST_LINE), ""), 1):
        if "\0" in text:
            raise file_error(path, "This is not UTF-8 text. Unpack it, or save it as UTF-8.")
        if len(text) == LONGEST_LINE:
            raise file_error(path, f"The limit for a line is {LONGEST_LINE:,} characters.", number)
        if "#" in text or "/" in text:
            text = _COMMENT.split(text, maxsplit=1)[0]
        if "," in text or ";" in text or '"' in text:
            text = _join_cells(text)
        if (text := text.strip()) and text[0] != "%":
            yield number, text


def _join_cells(text: str) -> str:
    """Separate cells by spaces. A line with mixed separators stays, so that 1,5 never becomes 1 and 5."""
    if '"' in text and _QUOTED_COMMA.search(text):
        return text
    text = text.replace('"', "").strip(",; \t\n")
    separator = ";" if ";" in text else ","
    spaced = " " in text or "\t" in text or not text.isascii()  # the pattern is slow, and rarely needed
    return text if 2 * separator in text or (spaced and _GAP.search(text)) else text.replace(separator, " ")


def is_numeric(word: str) -> bool:
    """Whether a word is meant as a number, which tells data from a title."""
    return bool(_NUMBER.fullmatch(word) or _NOT_FINITE.fullmatch(word))


def first_words(text: str, count: int = 20) -> list[str]:
    return text[: 100 * count].split()[:count]


def is_header(text: str) -> bool:
    """Whether a line at the top of a file holds numbers alone, and so ends the titles."""
    return all(map(is_numeric, first_words(text)))


def is_title(text: str) -> bool:
    """Whether a line among the data is a title, not a row that may have a fault in it."""
    if text[0].isdigit() or _STARTS_NUMBER.match(text):
        return False
    words = first_words(text)
    return 2 * sum(map(is_numeric, words)) <= len(words)


def data_lines(source: Iterable[Line]) -> Iterator[Line]:
    """The header and the rows after it, without titles."""
    return (line for line in dropwhile(lambda line: not is_header(line[1]), source) if not is_title(line[1]))


def top(path: Path, count: int = 200) -> list[Line]:
    """The first lines of a file, to guess its kind by. A file that is not text has none."""
    try:
        with _open(path) as file:
            return list(islice(_cleaned(StringIO(file.read(_BATCH)), path), count))
    except InputError, OSError:
        return []


def _require_number(word: str, path: Path, line: int) -> None:
    if not _NUMBER.fullmatch(word):
        hint = ""
        if "," in word or ";" in word:
            hint = " Use one kind of separator, no empty cells, and no comma within a number."
        raise file_error(path, f"Expected a number, but found {word[:40]!r}.{hint}", line)


def real(word: str, path: Path, line: int) -> float:
    _require_number(word, path, line)
    if math.isinf(value := float(word)):
        raise file_error(path, f"{word[:40]} is too large: costs could overflow 64 bits.", line)
    return value


def integer(word: str, path: Path, line: int) -> int:
    """A whole number that fits 64 bits, also when it is written as 12.0 or 1.2e1."""
    _require_number(word, path, line)
    value = Decimal(word)
    if value != value.to_integral_value():
        raise file_error(path, f"{word[:40]} is not a whole number.", line)
    if value.copy_abs() >= 2**63:
        raise file_error(path, f"{word[:40]} is too large: costs could overflow 64 bits.", line)
    return int(value)


def integers(words: list[str], path: Path, line: int) -> list[int]:
    joined = "".join(words)
    if joined.isascii() and joined.isdigit() and max(map(len, words)) <= 18:
        return list(map(int, words))  # nearly every line, and ten times as fast
    return [integer(word, path, line) for word in words]


def numbers(rows: Iterable[Line], path: Path, count: int, what: str, whole: bool = True) -> np.ndarray:
    """Exactly `count` numbers, however they are spread over the rows. `what` names them in errors.

    Memory grows with what the file holds, not with what its header promises.
    """
    parts = [np.empty(0, np.int64 if whole else np.float64)]
    found, last = 0, None
    for batch in _batches(rows):
        parts.append(_parse(batch, path, whole))
        if found + len(parts[-1]) > count:
            ends = found + np.cumsum([len(text.split()) for _, text in batch])
            line = batch[int(np.searchsorted(ends, count, side="right"))][0]
            raise file_error(path, f"Surplus numbers: expected only {count:,} for {what}.", line)
        found, last = found + len(parts[-1]), batch[-1][0]
    if found < count:
        cause = f"Expected {count:,} numbers for {what}, but found {found:,}. Is the file truncated?"
        raise file_error(path, cause, last)
    return np.concatenate(parts)


def _batches(rows: Iterable[Line]) -> Iterator[list[Line]]:
    batch, size = [], 0
    for row in rows:
        for piece in _pieces(*row) if len(row[1]) > _BATCH else (row,):
            batch.append(piece)
            size += len(piece[1])
            if size >= _BATCH:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _pieces(line: int, text: str) -> Iterator[Line]:
    """A very long line, cut between words."""
    start = 0
    while start < len(text):
        end = next(_SPACE.finditer(text, start + _BATCH)).end()
        yield line, text[start:end]
        start = end


def _parse(batch: list[Line], path: Path, whole: bool) -> np.ndarray:
    """NumPy reads a batch at once. Word by word is for finding a fault, and for numbers beyond 2**53."""
    try:
        values = np.loadtxt([" ".join([text for _, text in batch])], comments=None, ndmin=1)
    except ValueError:
        pass
    else:
        if (np.abs(values) < 2.0**53).all() and (not whole or (values == np.floor(values)).all()):
            return values.astype(np.int64) if whole else values
    convert = integer if whole else real
    return np.array([convert(word, path, line) for line, text in batch for word in text.split()])


def order(values: np.ndarray, what: str) -> np.ndarray:
    """Labels that count from 1, or from 0 if there is a 0, as a permutation that counts from 0."""
    first = 0 if (values == 0).any() else 1
    expected = np.arange(first, first + len(values))
    if (missing := np.setdiff1d(expected, values)).size:
        raise InputError(
            f"Expected each of {what} {first} to {expected[-1]} once, but {missing[0]} is missing."
        )
    return (values - first).astype(np.int64)


def one_line(text: str) -> str:
    """A name as it may stand in a file's header."""
    return " ".join(text.split())
