"""Figures 2 and 3. Figure 1 is a table."""

import numpy as np
lazy from matplotlib.figure import Figure

from lkgym.design.lab import UNITS
from lkgym.design.report import draw
from lkgym.experiment.report.figures import Line, line_charts
from lkgym.experiment.report.findings import Plot
from lkgym.experiment.report.labels import printable
from lkgym.studies.gunawan.groups import GroupResults
from lkgym.studies.gunawan.methods import WATCHED


def contour(group: GroupResults) -> Plot | None:
    plot = draw(group.design.study, UNITS[group.design.options.response]).get("contour")
    return plot and plot._replace(name=f"contour-{group.name}", title=f"Figure 2: contour plot, {group.name}")


def selections(group: GroupResults) -> Plot:
    record = group.watched
    chosen = np.array([-1, *record.slice_member])  # nothing has been chosen at the start
    members = range(len(record.member_time))
    lines: list[Line] = [(f"contour_{member + 1}", [np.cumsum(chosen == member)], {}) for member in members]

    def counts(figure: Figure) -> None:
        (axes,) = line_charts(figure, [lines])
        axes.set(xlabel="slice", ylabel="times chosen so far", xmargin=0)

    caption = (
        f"{WATCHED} on {printable(record.instance)}, the largest test instance, with seed {record.seed}."
    )
    return Plot("selections", "Figure 3: what the automaton chose", caption, counts)
