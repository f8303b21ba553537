"""The frame of every TSPLIB file: `KEY : value` lines, sections of numbers, and perhaps EOF."""

import re
from collections.abc import Iterator
from pathlib import Path

from lkgym.files.text import FileError, Line, file_error, integer, is_header, is_title, lines, top

_SETTING = re.compile(
    r"(TYPE|DIMENSION|EDGE_WEIGHT_TYPE|EDGE_WEIGHT_FORMAT|NODE_COORD_TYPE)"
    r"(?:\s*[:=][\s,;]*(\S*).*|\s+(\S+))",
    re.IGNORECASE,
)
_SECTION = re.compile(r"([A-Z_]+_SECTION|EOF$)\b[\s:]*(.*)", re.IGNORECASE)


def resembles(path: Path) -> bool:
    found = [match for _, text in top(path) if (match := _SETTING.fullmatch(text) or _SECTION.match(text))]
    keys = {match[1].upper() for match in found}
    return "TOUR_SECTION" not in keys and bool(keys - {"TYPE", "EOF"} or Path(path).suffix.lower() == ".tsp")


class Document:
    """Reads a file once, from top to bottom, so that its settings can be refused before its data is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings: dict[str, Line] = {}  # by key: the line, and the first word of the value
        self._lines = lines(path)
        self._ahead: Line | None = None  # the keyword that ended a section

    def sections(self) -> Iterator[tuple[str, int, Iterator[Line]]]:
        """Each section's name, line and rows. Its rows must be used up before the next is asked for."""
        seen: set[str] = set()
        while line := self._ahead or next(self._lines, None):
            self._ahead = None
            number, text = line
            if setting := _SETTING.fullmatch(text):
                self._set(setting[1].upper(), (setting[2] or setting[3] or "").upper(), number)
            elif section := _SECTION.match(text):
                name = section[1].upper()
                if name != "EOF" and seen & {name, "EOF"}:
                    raise file_error(self.path, f"Surplus {name}: a file holds one instance.", number)
                seen.add(name)
                if name != "EOF":
                    yield name, number, self._rows((number, section[2]))
            elif seen and is_header(text):
                raise file_error(self.path, "Surplus numbers outside any section.", number)

    def _set(self, key: str, value: str, line: int) -> None:
        if (earlier := self.settings.setdefault(key, (line, value))[1]) != value:
            raise file_error(self.path, f"{key} is given twice, as {earlier[:40]} and {value[:40]}.", line)

    def _rows(self, beside_name: Line) -> Iterator[Line]:
        if beside_name[1]:
            yield beside_name
        for line in self._lines:
            text = line[1]
            if text[0].isalpha() and (_SETTING.fullmatch(text) or _SECTION.match(text)):
                self._ahead = line
                return
            if not is_title(text):
                yield line

    def get(self, key: str, default: str | None = None) -> str:
        if key in self.settings:
            return self.settings[key][1]
        if default is None:
            raise file_error(self.path, f"The line '{key} : ...' is missing. It belongs above the data.")
        return default

    def dimension(self) -> int:
        return integer(self.get("DIMENSION"), self.path, self.settings["DIMENSION"][0])

    def error(self, key: str, cause: str) -> FileError:
        """An error at the line of a setting."""
        return file_error(self.path, cause, self.settings[key][0])
