"""A table for a paper. It needs only the booktabs package, and graphicx for turned headings."""

from lkgym.experiment.report.cells import Cell, Table

_ESCAPES = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        # After the \\ that ends a row, LaTeX would take these for its options.
        **{letter: f"{{{letter}}}" for letter in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "≤": r"$\le$",
        "∞": r"$\infty$",
        "–": r"\textendash{}",
    }
)
_COMMANDS = {"best": r"\textbf", "oracle": r"\textit", "turned": r"\rotatebox{90}"}
_ROWS_A_PAGE = 40


def escape(text: str) -> str:
    return text.translate(_ESCAPES).replace("--", "-{}-{}")


def to_latex(table: Table, setting: str) -> str:
    """Long tables come as several floats, since one cannot break across pages."""
    columns = "".join("l" if cell.is_text else "r" for cell in table.header)
    lines = [r"% \usepackage{booktabs,graphicx}"]
    for start in range(0, len(table.rows), _ROWS_A_PAGE):
        caption = f"{table.title}, continued." if start else f"{table.title}: {setting}. {table.caption}"
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{escape(caption)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            _row(table.header),
            r"\midrule",
            *map(_row, table.rows[start : start + _ROWS_A_PAGE]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _row(cells: list[Cell]) -> str:
    return " & ".join(map(_cell, cells)) + r" \\"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    for style in cell.style.split():
        if style in _COMMANDS:
            text = f"{_COMMANDS[style]}{{{text}}}"
    return text
