"""What a study has to say, for the page and for the terminal."""

from dataclasses import dataclass, field

from rich import box
from rich import table as grid
from rich.console import Console
from rich.text import Text

from lkgym.experiment.report.cells import Cell, Table
from lkgym.experiment.report.figures import Plot

_SHORT_NAME = 16  # such a first column is never folded
_LOOKS = {"best": "bold", "oracle": "italic", "published": "dim"}


@dataclass
class Findings:
    title: str
    verdicts: list[str] = field(default_factory=list)  # the answer, in sentences
    facts: dict[str, str] = field(default_factory=dict)  # the setting
    notes: list[str] = field(default_factory=list)  # cautions
    tables: list[Table] = field(default_factory=list)  # on the page and in the terminal
    exhibits: list[Table | Plot] = field(default_factory=list)  # on the page only, after the tables

    def show(self, console: Console) -> None:
        """Everything goes in as `Text`, which rich never reads as markup."""
        console.print(Text(self.title, "bold"))
        for table in self.tables:
            console.print(
                Text(f"\n{table.title}", "bold"), _for_terminal(table), Text(table.caption, "dim"), sep="\n"
            )
        console.line()
        for verdict in self.verdicts:
            console.print(Text(verdict))
        for note in self.notes:
            console.print(Text(note, "yellow"))


def _for_terminal(table: Table) -> grid.Table:
    shown = grid.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    names = max((len(row[0].text) for row in table.rows), default=0)
    for place, cell in enumerate(table.header):
        shown.add_column(
            Text(cell.text),
            justify="left" if "text" in cell.style.split() else "right",
            overflow="fold",
            no_wrap=place == 0 and names <= _SHORT_NAME,
        )
    for row in table.rows:
        shown.add_row(*map(_text, row))
    return shown


def _text(cell: Cell) -> Text:
    return Text(cell.text, " ".join(_LOOKS[style] for style in cell.style.split() if style in _LOOKS))
