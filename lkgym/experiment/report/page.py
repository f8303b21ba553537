"""The look that every figure of a page has, and its SVG and PDF forms."""

import gc
import io
import logging
import re
import shutil
import string
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

lazy from fontTools import subset
lazy from matplotlib import font_manager, get_data_path, rc_context, rcParams, rcParamsDefault
lazy from matplotlib.figure import Figure

COLOURS = (
    "#2563b0", "#e0701a", "#1f9468", "#c8344a", "#8159b8",
    "#8a5a3c", "#d867b0", "#5f6b7a", "#a3a017", "#1aa9c4",
)  # fmt: skip

_INK, _RULE = "#1d2530", "#c5ccd6"
_SMALL_FONT = "lkgym Sans"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names stay text, so a log axis needs a plain formatter
    "svg.fonttype": "none",
    "svg.hashsalt": "lkgym",  # the same figure gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "font.size": 9,
    "font.family": [_SMALL_FONT, "sans-serif"],  # the second has the other letters
    "font.enable_last_resort": False,  # embedding that font's placeholders takes seconds
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # or every tick would be measured to place a title
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "grid.color": "#e8ebf0",
    "xtick.color": _RULE,
    "ytick.color": _RULE,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "legend.frameon": False,
}


def render(draw: Callable[[Figure], None]) -> tuple[str, bytes]:
    """A figure as an <svg> element, fit for a page and for a file of its own, and as PDF.

    The user's own matplotlib settings play no part.
    """
    svg, pdf = io.StringIO(), io.BytesIO()
    with _few_collections(), rc_context(), warnings.catch_warnings():
        rcParams.update({name: value for name, value in rcParamsDefault.items() if name != "backend"})
        rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws it from its own fonts
        _register_small_font()
        draw(figure := Figure())
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    text = svg.getvalue()
    # Matplotlib numbers its groups anew in each figure, and a page may hold an id only once.
    return re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :]), pdf.getvalue()


@cache
def _register_small_font() -> None:
    """The common letters of DejaVu Sans. Each PDF parses its font anew, which is slow for the whole."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it logs each step of cutting a font
    options = subset.Options(drop_tables=["GSUB", "GPOS", "GDEF", "MATH", "kern"], hinting=False)
    subsetter, folder = subset.Subsetter(options), mkdtemp()
    Finalize(None, shutil.rmtree, (folder, True), exitpriority=0)  # unlike atexit, never in a forked child
    subsetter.populate(text=string.printable + "−…×")
    with subset.load_font(Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), options) as font:
        subsetter.subset(font)
        font.save(path := f"{folder}/small.ttf")
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(path, name=_SMALL_FONT, size="scalable"))


@contextmanager
def _few_collections() -> Iterator[None]:
    """Loading matplotlib and drawing make so many objects that the garbage collector would keep running."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
