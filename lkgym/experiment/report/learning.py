"""The learning curves of a section's trained agents."""

from collections import defaultdict
from itertools import cycle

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
    charts: dict[str, list[figures.Line]] = defaultdict(list)
    styles = figures.agent_styles(comparison)
    for place in comparison.contenders:
        agent = comparison.agents[place]
        try:
            for measure, series in section.episodes.contestants[agent].entry.curve.items():
                for (name, points), dashes in zip(sorted(series.items()), cycle(_DASHES)):
                    style = {"color": styles[place]["color"], "ls": dashes, "marker": "."}
                    line = (
                        printable(f"{agent}: {name}"),
                        list(np.array(points, float).reshape(-1, 2).T),
                        style,
                    )
                    charts[printable(measure)].append(line)
        except AttributeError, TypeError, ValueError:
            raise InputError(f"The learning curve of {agent} is damaged.") from None

    def draw(figure: Figure) -> None:
        for axes, measure in zip(figures.line_charts(figure, list(charts.values())), charts, strict=True):
            axes.set(xlabel="Training episodes", ylabel=measure)

    caption = "What each learner logged while it was trained. None of the evaluated instances took part."
    return Plot("learning", "Learning curves", caption, draw) if charts else None
