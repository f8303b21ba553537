"""The look that every figure of a page has, and its SVG and PDF forms."""

import io
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

lazy from matplotlib import rc_context, rcParamsDefault
lazy from matplotlib.figure import Figure

COLOURS = (
    "#2563b0", "#e0701a", "#1f9468", "#c8344a", "#8159b8",
    "#8a5a3c", "#d867b0", "#5f6b7a", "#a3a017", "#1aa9c4",
)  # fmt: skip

_INK, _RULE = "#1d2530", "#c5ccd6"
_STYLE = {
    "text.parse_math": False,  # names stay text, so a log axis needs a plain formatter
    "svg.fonttype": "none",
    "svg.hashsalt": "lkgym",  # the same figure gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "font.size": 9,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "grid.color": "#e8ebf0",
    "xtick.color": _RULE,
    "ytick.color": _RULE,
    "xtick.labelcolor": _INK,
    "ytick.labelcolor": _INK,
    "legend.frameon": False,
}


@contextmanager
def figure_style() -> Iterator[None]:
    """Build and save figures inside this. The user's own matplotlib settings play no part."""
    defaults = {name: value for name, value in rcParamsDefault.items() if name != "backend"}
    if "font.enable_last_resort" in defaults:  # embedding that font's placeholders takes seconds
        defaults["font.enable_last_resort"] = False
    with rc_context(defaults | _STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser draws it from its own fonts
        yield


def to_svg(figure: Figure) -> str:
    """An <svg> element, which is fit for a page and for a file of its own."""
    file = io.StringIO()
    figure.savefig(file, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = file.getvalue()
    # Matplotlib numbers its groups anew in each figure, and a page may hold an id only once.
    return re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])


def to_pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    logging.getLogger("fontTools").setLevel(logging.WARNING)  # it logs each step of embedding a font
    figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()
