"""A table as the page and LaTeX show it, with the exact figures for CSV."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkgym.experiment.statistics.resampling import LEVEL, STRICT_LEVEL

BLANK = "–"
STARS = f"* p ≤ {LEVEL}, ** p ≤ {STRICT_LEVEL}"


class Cell(NamedTuple):
    text: str
    style: str = ""  # classes of the stylesheet: a cell holds a figure unless one of them is "text"
    value: object = None  # for CSV, such as the figure before rounding

    @property
    def is_text(self) -> bool:
        return "text" in self.style.split()


class Table:
    """A table for the page, the terminal, LaTeX and CSV.

    Args:
        name: The stem of its files. Neighbours with one name share a heading on the page.
        title: Its heading.
        caption: What a reader needs to know to read it.
        header: The columns' headings. A string is aligned as its column is.
        rows: The cells. A string is plain text.
        exact: What the CSV file holds, if that is not the cells' own values.
        dense: Whether it is set small, to fit many columns.
        folded: If given, the page shows only these words until the reader opens the table.
    """

    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        header: Sequence[str | Cell],
        rows: Iterable[Iterable[str | Cell]],
        exact: pd.DataFrame | None = None,
        dense: bool = False,
        folded: str = "",
    ) -> None:
        self.name, self.title, self.caption, self.dense, self.folded = name, title, caption, dense, folded
        self.rows = [[words(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
        self.header = [
            Cell(heading, "text" * below.is_text) if isinstance(heading, str) else heading
            for heading, below in zip(header, self.rows[0], strict=True)
        ]
        if exact is None:
            values = [[cell.text if cell.is_text else cell.value for cell in row] for row in self.rows]
            exact = pd.DataFrame(values, columns=[heading.text for heading in self.header])
        self.exact = exact


def words(text: str, style: str = "") -> Cell:
    return Cell(text, f"text {style}".strip())


def number(value: float | None, form: str | Callable[[float], str] = "", style: str = "") -> Cell:
    """`form` is a format specification or a function. None and NaN are blank."""
    if value is None or pd.isna(value):
        return Cell(BLANK, style)
    return Cell(form(value) if callable(form) else format(value, form), style, value)


def percent_format(values: np.ndarray) -> Callable[[float], str]:
    """Writes fractions as percentages, all with the decimals that give a typical one three digits."""
    sizes = 100 * np.abs(values[values != 0])
    decimals = min(max(2 - math.floor(math.log10(np.median(sizes))), 1), 5) if sizes.size else 2
    return lambda value: f"{100 * value:z.{decimals}f}" if abs(value) < 1e4 else f"{100 * value:.2e}"


def interval_text(low: float, high: float, form: Callable[[float], str] = "{:z.2f}".format) -> str:
    """Empty if there is no interval."""
    return "" if math.isnan(low) else f"[{form(low)}, {form(high)}]".replace("inf", "∞")


def estimate_text(row: Any, name: str, form: Callable[[float], str] = "{:z.2f}".format) -> str:
    """A row's `name` with its `name_low` and `name_high`, as in "0.85 [0.71, 0.98]"."""
    value, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
    return BLANK if math.isnan(value) else f"{form(value)} {interval_text(low, high, form)}".rstrip()


def stars(p: float) -> str:
    return "**" if p <= STRICT_LEVEL else "*" if p <= LEVEL else ""


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def cost_text(cost: float, maximise: bool) -> str:
    """As the user's problem states it. Episodes store what they minimise."""
    value = 0 - cost if maximise else cost
    return f"{value:,}" if isinstance(value, int | np.integer) else f"{value:,.10g}"
