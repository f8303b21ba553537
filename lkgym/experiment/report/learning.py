"""The learning curves of a section's trained agents."""

from itertools import cycle
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure

from lkgym.errors import InputError
from lkgym.experiment.report import figures
from lkgym.experiment.report.findings import Plot
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.comparison import Comparison

_DASHES = ("-", (0, (1, 1.2)), (0, (5, 2)))


def learning_curves(section: Section, comparison: Comparison) -> Plot | None:
    """A panel for each measure that a learner logged, with a line for each of its series."""
    panels: dict[str, list[tuple[str, np.ndarray, dict[str, Any]]]] = {}
    styles = figures.agent_styles(comparison)
    for place in comparison.contenders:
        agent = comparison.agents[place]
        try:
            for measure, series in section.episodes.contestants[agent].entry.curve.items():
                for (name, points), dashes in zip(sorted(series.items()), cycle(_DASHES)):
                    style = {"color": styles[place]["color"], "linestyle": dashes}
                    line = printable(f"{agent}: {name}"), np.array(points, float).reshape(-1, 2), style
                    panels.setdefault(printable(measure), []).append(line)
        except AttributeError, TypeError, ValueError:
            raise InputError(f"The learning curve of {agent} is damaged.") from None
    if not panels:
        return None
    names = [[figures.shortened(name) for name, _, _ in lines] for lines in panels.values()]

    def draw() -> Figure:
        figure = figures.stacked_panels(names)
        for axes, (measure, lines), shown in zip(figure.axes, panels.items(), names, strict=True):
            handles = [axes.plot(*points.T, marker=".", **style)[0] for _, points, style in lines]
            figures.add_legend(axes, handles, shown)
            axes.set(xlabel="Training episodes", ylabel=measure)
            axes.grid()
        return figure

    caption = "What each learner logged while it was trained. None of the evaluated instances took part."
    return Plot("learning", "Learning curves", caption, draw)
