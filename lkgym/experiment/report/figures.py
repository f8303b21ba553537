"""The figures of a section. Margins are set by hand, since a layout engine would draw each one twice."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import PolyCollection
lazy from matplotlib.figure import Figure
lazy from matplotlib.patches import Patch
lazy from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from lkgym.errors import InputError
from lkgym.experiment.report.curves import Series, mean_curves
from lkgym.experiment.report.findings import Plot
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.page import COLOURS
from lkgym.experiment.report.section import Section
from lkgym.experiment.report.timelines import BINS, TIMES
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import CONFIDENCE, Estimate, percentiles

# In inches.
_WIDTH, _LETTER, _LINE, _BELOW, _ABOVE = 10.0, 0.074, 0.2, 0.5, 0.15
_LONGEST_NAME = 44
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)))
_SERIES_DASHES = ("-", (0, (1, 1.2)), (0, (5, 2)))
_ORACLE = "#1d2530"
_PLAIN = "{x:g}"
_BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}

type Line = tuple[str, Sequence[np.ndarray], dict[str, Any]]  # a name, x and y, and a style


def ranking(comparison: Comparison) -> Plot:
    names, leader = _names(comparison), comparison.contenders[0]
    mre = Estimate(*(100 * each for each in comparison.mre_estimate))
    colours = [style["color"] for style in _styles(comparison)]
    samples = {"MRE (%)": mre}
    if len(names) > 1:
        samples[f"Paired difference from {names[leader]} (points)"] = Estimate(
            *(each - each[leader] for each in mre)
        )

    def draw(figure: Figure) -> None:
        panels = _panels(figure, 1, len(samples), 0.24 * len(names) + 0.2, _room(names), 0.25)
        places, faces = np.arange(len(names)), np.where(comparison.oracle, "white", colours).tolist()
        for axes, (title, estimate) in zip(panels, samples.items(), strict=True):
            axes.hlines(places, *percentiles(estimate.resampled), colors=colours, linewidth=2)
            axes.scatter(estimate.value, places, 30, faces, edgecolors=colours, zorder=3)
            axes.axvline(0, color=_ORACLE, linewidth=0.6)
            axes.set_xlabel(title)
            axes.grid(axis="x")
        _name_rows(panels, names)

    units = "instances and training seeds" if comparison.training_seeds else "instances"
    caption = f"Means with {CONFIDENCE:.0%} bootstrap intervals over {units}, each taken alone."
    if len(names) > 1:
        caption += (
            " Instances differ in difficulty, so intervals on the left may overlap even where one agent"
            " always wins. The differences on the right are free of that."
        )
    return Plot("ranking", "Ranking", f"{caption} {comparison.references.describe()}", draw)


def anytime(section: Section, comparison: Comparison) -> Plot:
    curves = section.episodes.curves
    mre = 100 * np.array([comparison.errors_of(costs).mean(axis=1) for costs in curves.T]).T
    positive = mre[mre > 0]
    logarithmic = positive.size > 0 and positive.max() > 5 * positive.min()

    def draw(figure: Figure) -> None:
        end = comparison.budget or 1
        points = [(TIMES * end, row) for row in mre]
        lines = list(zip(_names(comparison), points, _styles(comparison), strict=True))
        (axes,) = line_charts(figure, [lines])
        unit = f"Seconds of {section.plan.clock} time" if comparison.budget else "Share of the budget"
        axes.set(xlabel=unit, ylabel="MRE (%)", xlim=(0, end))
        if logarithmic and positive.size == mre.size:
            axes.set_yscale("log")
            steps = (1, 2, 5) if positive.max() < 1000 * positive.min() else (1,)
            axes.yaxis.set(major_locator=LogLocator(subs=steps), minor_locator=NullLocator())
        elif logarithmic:
            axes.set_yscale("symlog", linthresh=_decade(np.abs(mre[mre != 0]).min()))
            axes.autoscale_view(scalex=False)  # a margin from the linear scale would reach decades below zero
        axes.yaxis.set_major_formatter(_PLAIN)

    caption = (
        f"The MRE of the best cost so far{', on a logarithmic scale' if logarithmic else ''}. "
        f"Lower and earlier is better. {comparison.references.describe()}"
    )
    return Plot("anytime", "Anytime curves", caption, draw)


def profile(comparison: Comparison) -> Plot:
    errors = 100 * comparison.errors[comparison.contenders]
    excess, names, styles = np.sort(errors - errors.min(axis=0)), _names(comparison), _styles(comparison)
    lines: list[Line] = []
    behind = excess[excess > 0]
    right = 1.3 * behind.max() if behind.size else 1.0
    for agent, row in zip(comparison.contenders, excess, strict=True):
        distances = np.r_[0, row, right]
        shares = np.asarray(np.searchsorted(row, distances, side="right")) / len(row)
        lines.append((names[agent], (distances, shares), styles[agent] | {"drawstyle": "steps-post"}))

    def draw(figure: Figure) -> None:
        (axes,) = line_charts(figure, [lines])
        if behind.size:
            axes.set_xscale("symlog", linthresh=_decade(np.quantile(behind, 0.1)), linscale=0.5)
        axes.set(xlim=(0, right), ylim=(-0.01, 1.02), ylabel="Share of instances")
        axes.set_xlabel("Distance from the instance's best agent (percentage points of relative error)")
        axes.xaxis.set_major_formatter(_PLAIN)
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    caption = (
        "The share of instances on which an agent's mean error is within a distance of the best agent's. "
        "The left edge is how often it wins or ties, and higher is better. The scale is linear up to the "
        f"first tick and logarithmic after it. {comparison.references.describe()}"
    )
    return Plot("profile", "Performance profile", caption, draw)


def allocation(section: Section, comparison: Comparison) -> Plot:
    episodes, members = section.episodes, [_shortened(name) for name in section.members]
    agents = [comparison.agents[place] for place in comparison.contenders]
    controllers = [name for name in agents if section.contestants(name)[0].entry.member is None]
    shown = controllers or agents
    names = [_shortened(name) for name in shown]
    height = max((0.9 if len(shown) < 5 else 0.5) * len(shown), _LINE * len(members) + 0.1)

    def draw(figure: Figure) -> None:
        (axes,) = _panels(figure, 1, 1, height, _room(names), _room(members) + 0.5)
        colours, edges = _member_colours(len(members)), np.repeat(np.linspace(0, 1, BINS + 1), 2)[1:-1]
        bands, faces, around = [], [], np.r_[edges, edges[::-1]]
        for place, name in enumerate(shown):
            shares = np.mean([episodes.allocations[model] for model in comparison.models[name]], axis=0)
            levels = place - 0.43 + 0.86 * np.cumsum(np.c_[np.zeros(BINS), shares], axis=1).repeat(2, axis=0)
            for member in np.flatnonzero(shares.any(axis=0)):
                bands.append(np.c_[around, np.r_[levels[:, member], levels[::-1, member + 1]]])
                faces.append(colours[member])
        axes.add_collection(PolyCollection(bands, facecolors=faces, linewidths=0))
        axes.set(xlim=(0, 1), xlabel="Share of the budget")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _name_rows([axes], names)
        axes.legend([Patch(color=colour) for colour in colours], members, **_BESIDE)

    caption = (
        "Which member held the clock, as the mean of each agent's finished episodes. White is time before "
        "the first slice, or after a proof of optimality."
    )
    if len(shown) < len(agents):
        caption += " Single members are left out."
    return Plot("allocation", "Allocation over time", caption, draw)


def learning(section: Section, comparison: Comparison) -> Plot | None:
    """A panel for each measure that a learner logged, with a line for each of its series."""
    charts: dict[str, list[tuple[str, Series, dict[str, Any]]]] = defaultdict(list)
    styles = _styles(comparison)
    for place in comparison.contenders:
        agent = comparison.agents[place]
        try:
            curves = mean_curves(each.entry.curve for each in section.contestants(agent))
        except AttributeError, TypeError, ValueError:
            raise InputError(f"The learning curve of {agent} is damaged.") from None
        for measure, own in curves.items():
            for (name, series), dashes in zip(own.items(), cycle(_SERIES_DASHES)):
                style = {"color": styles[place]["color"], "ls": dashes, "marker": "."}
                charts[printable(measure)].append((printable(f"{agent}: {name}"), series, style))

    def draw(figure: Figure) -> None:
        lines = [[(name, series[:2], style) for name, series, style in chart] for chart in charts.values()]
        for axes, (measure, chart) in zip(line_charts(figure, lines), charts.items(), strict=True):
            axes.set(xlabel="Training episodes", ylabel=measure)
            for _, series, style in chart:
                if series.band:
                    axes.fill_between(series.episodes, *series.band, color=style["color"], alpha=0.18, lw=0)

    caption = "What each learner logged while it was trained. None of the evaluated instances took part."
    if any(series.band for chart in charts.values() for _, series, _ in chart):
        caption += (
            f" A method's line is the mean of its training seeds, with a {CONFIDENCE:.0%} bootstrap band."
        )
    return Plot("learning", "Learning curves", caption, draw) if charts else None


def line_charts(figure: Figure, charts: Sequence[Sequence[Line]]) -> list[Axes]:
    """A panel for each chart, with its legend beside it. Earlier lines lie on top."""
    legends = [[_shortened(name) for name, _, _ in lines] for lines in charts]
    height = max(3.6, _LINE * max(map(len, legends)) + 0.1)
    panels = _panels(figure, len(charts), 1, height, 0.8, max(map(_room, legends)) + 0.6)
    for axes, lines, names in zip(panels, charts, legends, strict=True):
        for place, (_, points, style) in enumerate(lines):
            axes.plot(*points, zorder=2.4 - place / len(lines) / 4, **style)
        axes.legend(list(axes.lines), names, **_BESIDE)
        axes.grid()
    return panels


def _styles(comparison: Comparison) -> list[dict[str, Any]]:
    """An agent looks the same in every figure."""
    styles: list[dict[str, Any]] = [{}] * len(comparison.agents)
    for place, agent in enumerate(comparison.contenders):
        lap, colour = divmod(place, len(COLOURS))
        width = 2.2 if place == 0 else 1.4 if lap == 0 else 1.1
        styles[agent] = {"color": COLOURS[colour], "ls": _DASHES[lap % len(_DASHES)], "lw": width}
    for place, agent in enumerate(np.flatnonzero(comparison.oracle)):
        styles[agent] = {"color": _ORACLE, "ls": _DASHES[2 + place], "lw": 1.1}
    return styles


def _member_colours(count: int) -> list[Any]:
    """A large portfolio is usually a grid, so neighbours get like hues, light and dark in turn."""
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    hues = colormaps["turbo"](np.linspace(0.04, 0.96, count))[:, :3]
    hues[1::2] = 0.4 + 0.6 * hues[1::2]
    return [tuple(hue) for hue in hues]


def _names(comparison: Comparison) -> list[str]:
    return [_shortened(name) for name in comparison.labels]


def _shortened(name: str) -> str:
    """Swept values come last in a name, so the middle goes."""
    return name if len(name) <= _LONGEST_NAME else f"{name[:16]}…{name[17 - _LONGEST_NAME :]}"


def _name_rows(panels: list[Axes], names: list[str]) -> None:
    """As plain texts, which cost far less to draw than ticks."""
    for axes in panels:
        axes.set(ylim=(len(names) - 0.45, -0.55), yticks=[])
        axes.spines["left"].set_visible(False)
    margin = panels[0].get_yaxis_transform()
    for place, name in enumerate(names):
        panels[0].text(-0.015, place, name, transform=margin, ha="right", va="center")


def _room(names: list[str]) -> float:
    return _LETTER * max(map(len, names)) + 0.3


def _panels(figure: Figure, rows: int, columns: int, height: float, left: float, right: float) -> list[Axes]:
    total = rows * (height + _BELOW + _ABOVE)
    figure.set_size_inches(_WIDTH, total)
    figure.subplots_adjust(left / _WIDTH, _BELOW / total, 1 - right / _WIDTH, 1 - _ABOVE / total, 0.08, 0.25)
    for axes in figure.subplots(rows, columns, squeeze=False).flat:
        axes.xaxis.set_label_coords(0.5, -0.3 / height)
        axes.yaxis.set_label_coords(-0.55 / (_WIDTH - left - right), 0.5)
    return figure.axes


def _decade(value: float) -> float:
    return 10.0 ** np.floor(np.log10(max(value, 1e-6)))
