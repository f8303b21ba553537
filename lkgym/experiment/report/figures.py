"""The figures of a section. Margins are set by hand, since a layout engine would draw each one twice."""

from typing import Any

import numpy as np
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.collections import PolyCollection
lazy from matplotlib.figure import Figure
lazy from matplotlib.patches import Patch
lazy from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter

from lkgym.experiment.report.findings import Plot
from lkgym.experiment.report.page import COLOURS
from lkgym.experiment.report.section import Section
from lkgym.experiment.report.timelines import BINS, TIMES
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import CONFIDENCE, bootstrap_interval

# In inches.
_WIDTH, _LETTER, _LINE, _BELOW, _ABOVE = 10.0, 0.074, 0.2, 0.5, 0.15
_LONGEST_NAME = 44
_DASHES = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)))
_ORACLE = "#1d2530"
_PLAIN = "{x:g}"


def ranking(comparison: Comparison) -> Plot:
    names, leader = _names(comparison), comparison.contenders[0]

    def draw() -> Figure:
        figure = Figure(figsize=(_WIDTH, 0.24 * len(names) + 0.2 + _BELOW + _ABOVE))
        panels = figure.subplots(1, 2 if len(names) > 1 else 1, squeeze=False)[0]
        _margins(figure, _room(names), 0.25)
        figure.subplots_adjust(wspace=0.08)
        places, colours = np.arange(len(names)), [style["color"] for style in agent_styles(comparison)]
        samples = {
            "MRE (%)": comparison.errors,
            f"Paired difference from {names[leader]} (points)": comparison.errors - comparison.errors[leader],
        }
        for axes, (title, errors) in zip(panels, samples.items(), strict=False):
            axes.hlines(places, *bootstrap_interval(100 * errors), colors=colours, linewidth=2)
            faces = [
                "white" if oracle else colour
                for oracle, colour in zip(comparison.oracle, colours, strict=True)
            ]
            axes.scatter(100 * errors.mean(axis=1), places, 30, faces, edgecolors=colours, zorder=3)
            axes.axvline(0, color=_ORACLE, linewidth=0.6)
            axes.set(xlabel=title, ylim=(len(names) - 0.4, -0.6), yticks=[])
            axes.spines["left"].set_visible(False)
            axes.grid(axis="x")
        _name_rows(panels[0], names, places)
        return figure

    caption = f"Means with {CONFIDENCE:.0%} bootstrap intervals over instances, each taken alone."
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

    def draw() -> Figure:
        end = comparison.budget or 1
        figure, axes = _lines(comparison, [(TIMES * end, row) for row in mre], "default")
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
        return figure

    caption = (
        f"The MRE of the best cost so far{', on a logarithmic scale' if logarithmic else ''}. "
        f"Lower and earlier is better. {comparison.references.describe()}"
    )
    return Plot("anytime", "Anytime curves", caption, draw)


def profile_steps(errors: np.ndarray) -> np.ndarray:
    """[agent, instance], each row sorted: how far the agent's error is above the instance's lowest."""
    return np.sort(errors - errors.min(axis=0), axis=1)


def profile(comparison: Comparison) -> Plot:
    excess = 100 * profile_steps(comparison.errors[comparison.contenders])
    shares, behind = np.arange(1, excess.shape[1] + 1) / excess.shape[1], excess[excess > 0]
    right = 1.3 * behind.max() if behind.size else 1.0
    lines: list[Any] = [None] * len(comparison.agents)
    for agent, row in zip(comparison.contenders, excess, strict=True):
        lines[agent] = (
            np.r_[0, row, right],
            np.r_[np.mean(row == 0), np.maximum(shares, np.mean(row == 0)), 1],
        )

    def draw() -> Figure:
        figure, axes = _lines(comparison, lines, "steps-post")
        if behind.size:
            axes.set_xscale("symlog", linthresh=_decade(np.quantile(behind, 0.1)), linscale=0.5)
        axes.set(xlim=(0, right), ylim=(-0.01, 1.02), ylabel="Share of instances")
        axes.set_xlabel("Distance from the instance's best agent (percentage points of relative error)")
        axes.xaxis.set_major_formatter(_PLAIN)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return figure

    caption = (
        "The share of instances on which an agent's mean error is within a distance of the best agent's. "
        "The left edge is how often it wins or ties, and higher is better. The scale is linear up to the "
        f"first tick and logarithmic after it. {comparison.references.describe()}"
    )
    return Plot("profile", "Performance profile", caption, draw)


def allocation(section: Section, comparison: Comparison) -> Plot:
    episodes, members = section.episodes, [shortened(name) for name in section.members]
    agents = [comparison.agents[place] for place in comparison.contenders]
    controllers = [name for name in agents if episodes.contestants[name].entry.member is None]
    shown = controllers or agents
    names = [shortened(name) for name in shown]
    height = max((0.9 if len(shown) < 5 else 0.5) * len(shown), _LINE * len(members) + 0.1)

    def draw() -> Figure:
        figure = Figure(figsize=(_WIDTH, height + _BELOW + _ABOVE))
        axes = figure.add_subplot()
        _margins(figure, _room(names), _room(members) + 0.5)
        colours, edges = _member_colours(len(members)), np.repeat(np.linspace(0, 1, BINS + 1), 2)[1:-1]
        bands, faces = [], []
        for place, name in enumerate(shown):
            shares = episodes.allocations[name]
            levels = place - 0.43 + 0.86 * np.cumsum(np.c_[np.zeros(BINS), shares], axis=1).repeat(2, axis=0)
            for member in np.flatnonzero(shares.any(axis=0)):
                bands.append(
                    np.c_[np.r_[edges, edges[::-1]], np.r_[levels[:, member], levels[::-1, member + 1]]]
                )
                faces.append(colours[member])
        axes.add_collection(PolyCollection(bands, facecolors=faces, linewidths=0))
        axes.set(xlim=(0, 1), ylim=(len(shown) - 0.5, -0.5), xlabel="Share of the budget", yticks=[])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines["left"].set_visible(False)
        _name_rows(axes, names, np.arange(len(shown)))
        add_legend(axes, [Patch(color=colour) for colour in colours], members)
        return figure

    caption = (
        "Which member held the clock, as the mean of each agent's finished episodes. White is time before "
        "the first slice, or after a proof of optimality."
    )
    if len(shown) < len(agents):
        caption += " Single members are left out."
    return Plot("allocation", "Allocation over time", caption, draw)


def stacked_panels(legends: list[list[str]]) -> Figure:
    """A panel for each list of names, with room for their legend beside it."""
    height = max(3.0, _LINE * max(map(len, legends)) + 0.1) + _BELOW + _ABOVE
    figure = Figure(figsize=(_WIDTH, height * len(legends)))
    figure.subplots(len(legends), gridspec_kw={"hspace": 0.25})
    _margins(figure, 0.8, max(map(_room, legends)) + 0.6)
    return figure


def _lines(comparison: Comparison, lines: list[Any], drawstyle: str) -> tuple[Figure, Axes]:
    """A line for each agent that has one, with the legend in the ranking's order."""
    drawn = [
        each for each in zip(_names(comparison), agent_styles(comparison), lines, strict=True) if each[2]
    ]
    names = [name for name, _, _ in drawn]
    figure = Figure(figsize=(_WIDTH, max(3.6, _LINE * len(names) + 0.1) + _BELOW + _ABOVE))
    axes = figure.add_subplot()
    _margins(figure, 0.8, _room(names) + 0.6)
    handles = [
        axes.plot(*line, drawstyle=drawstyle, zorder=2.4 - place / len(drawn) / 4, **style)[0]
        for place, (_, style, line) in enumerate(drawn)
    ]
    add_legend(axes, handles, names)
    axes.grid()
    return figure, axes


def agent_styles(comparison: Comparison) -> list[dict[str, Any]]:
    """An agent looks the same in every figure."""
    styles: list[dict[str, Any]] = [{}] * len(comparison.agents)
    for place, agent in enumerate(comparison.contenders):
        lap, colour = divmod(place, len(COLOURS))
        width = 2.2 if place == 0 else 1.4 if lap == 0 else 1.1
        styles[agent] = {
            "color": COLOURS[colour],
            "linestyle": _DASHES[lap % len(_DASHES)],
            "linewidth": width,
        }
    for place, agent in enumerate(np.flatnonzero(comparison.oracle)):
        styles[agent] = {"color": _ORACLE, "linestyle": _DASHES[2 + place], "linewidth": 1.1}
    return styles


def _member_colours(count: int) -> list[Any]:
    """A large portfolio is usually a grid, so neighbours get like hues, light and dark in turn."""
    if count <= len(COLOURS):
        return list(COLOURS[:count])
    hues = colormaps["turbo"](np.linspace(0.04, 0.96, count))[:, :3]
    hues[1::2] = 0.4 + 0.6 * hues[1::2]
    return [tuple(hue) for hue in hues]


def _names(comparison: Comparison) -> list[str]:
    return [
        shortened(agent) + (" (oracle)" if oracle else "")
        for agent, oracle in zip(comparison.agents, comparison.oracle, strict=True)
    ]


def shortened(name: str) -> str:
    """Swept values come last in a name, so the middle goes."""
    return name if len(name) <= _LONGEST_NAME else f"{name[:16]}…{name[17 - _LONGEST_NAME :]}"


def _name_rows(axes: Axes, names: list[str], places: np.ndarray) -> None:
    """As plain texts, which cost far less to draw than ticks."""
    for name, place in zip(names, places, strict=True):
        axes.text(-0.015, place, name, transform=axes.get_yaxis_transform(), ha="right", va="center")


def add_legend(axes: Axes, handles: list[Any], names: list[str]) -> None:
    legend = axes.legend(
        handles, ["."] * len(names), loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)  # given at once, a name that starts with "_" is dropped by older versions


def _room(names: list[str]) -> float:
    return _LETTER * max(map(len, names)) + 0.3


def _margins(figure: Figure, left: float, right: float) -> None:
    height = figure.get_figheight()
    figure.subplots_adjust(left / _WIDTH, _BELOW / height, 1 - right / _WIDTH, 1 - _ABOVE / height)
    for axes in figure.axes:
        box = axes.get_position()
        axes.xaxis.set_label_coords(0.5, -0.3 / (box.height * height))
        axes.yaxis.set_label_coords(-0.55 / (box.width * _WIDTH), 0.5)


def _decade(value: float) -> float:
    return 10.0 ** np.floor(np.log10(max(value, 1e-6)))
