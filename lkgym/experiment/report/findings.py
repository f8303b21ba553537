"""A chapter of a report: what a comparison, a study or a design has to say."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from rich import box
from rich import table as grid
from rich.console import Console
from rich.text import Text
lazy from matplotlib.figure import Figure

from lkgym.experiment.report.cells import Cell, Table

_SHORT_NAME = 16  # such a first column is never folded
_LOOKS = {"best": "bold", "oracle": "italic", "published": "dim"}

type Drawing = Callable[[Figure], None]  # an alias is evaluated late, so that it does not load matplotlib


class Plot(NamedTuple):
    name: str  # the stem of its files
    title: str
    caption: str
    draw: Drawing  # fills an empty figure when a page is composed, in the page's style


class Image(NamedTuple):
    name: str
    title: str
    caption: str
    address: str  # a data: URL


class Listing(NamedTuple):
    name: str
    title: str
    caption: str
    text: str  # shown line for line


type Exhibit = Table | Plot | Image | Listing


@dataclass
class Findings:
    """One chapter, for the page and for the terminal.

    Args:
        title: Its heading.
        verdicts: The answer in sentences, the main one first.
        facts: The setting, by name.
        notes: Cautions.
        tables: For the page and the terminal.
        exhibits: For the page alone, after the tables.
        brief: Tables for the terminal alone.
        files: Further CSV files to put beside the page, by name.
        sources: The overrides and versions of each run folder that it rests on.
        kind: What to call it on a page of several chapters.
        slug: A word for the names of its files on such a page.
    """

    title: str
    verdicts: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    exhibits: list[Exhibit] = field(default_factory=list)
    _: KW_ONLY
    brief: list[Table] = field(default_factory=list)
    files: dict[str, pd.DataFrame] = field(default_factory=dict)
    sources: dict[Path, tuple[str, str]] = field(default_factory=dict)
    kind: str = "experiment"
    slug: str = ""

    def show(self, console: Console) -> None:
        """Print it. Everything goes in as `Text`, which rich never reads as markup."""
        parts: list[Text | grid.Table] = [Text(self.title, "bold")]
        for table in (*self.brief, *self.tables):
            parts += [Text(f"\n{table.title}".rstrip(), "bold"), _for_terminal(table)]
            parts += [Text(table.caption, "dim")] if table.caption else []
        parts += [Text(), *map(Text, self.verdicts), *(Text(note, "yellow") for note in self.notes)]
        for part in parts:
            console.print(part, soft_wrap=False)


def _for_terminal(table: Table) -> grid.Table:
    shown = grid.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    short = max(len(row[0].text) for row in table.rows) <= _SHORT_NAME
    for place, cell in enumerate(table.header):
        shown.add_column(
            Text(cell.text),
            justify="left" if cell.is_text else "right",
            overflow="fold",
            no_wrap=short and not place,
        )
    for row in table.rows:
        shown.add_row(*map(_text, row))
    return shown


def _text(cell: Cell) -> Text:
    return Text(cell.text, " ".join(_LOOKS[style] for style in cell.style.split() if style in _LOOKS))
