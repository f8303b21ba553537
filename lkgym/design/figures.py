"""The figures of a design's report."""

import itertools
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from lkgym.core.parameters import Integer, Real, Space
from lkgym.design.builders import Clusters, Contour
from lkgym.design.exploration import Exploration
from lkgym.design.sampling import Sample
from lkgym.design.space import Configuration, grid, latin_hypercube, levels, ordered
from lkgym.experiment.report.page import COLOURS

_BLUE, _ORANGE, _GREEN, _RED = COLOURS[:4]
_GREY = COLOURS[7]
_RISES = (16, -16, 30, -30, 44, -44)  # of the members' numbers, in points: neighbours get different ones
_MESH = 25  # points along each axis of the contour plot
_OTHERS = 60  # settings of the parameters that are not on its axes


def descent_figure(
    space: Space, exploration: Exploration, names: list[str], unit: str, figure: Figure
) -> None:
    """The boxes and paths for each pair of parameters, then the response along the paths."""
    axes = ordered(space)
    pairs = [names[start : start + 2] for start in range(0, len(names), 2)]
    panels = _panels(figure, len(pairs) + 1)
    final = ordered(exploration.ranges)
    for panel, (across, *rest) in zip(panels, pairs, strict=False):
        up = rest[0] if rest else names[0] if len(names) > 1 else None
        _scale(panel, "x", across, axes[across])
        last = len(exploration.rounds) + 1
        if up:
            _scale(panel, "y", up, axes[up])
        else:
            panel.set(ylabel="round", ylim=(last + 0.6, 0.4))
            panel.set_yticks(range(1, last + 1), [*map(str, range(1, last)), "range"])
        _box(panel, final, across, up, last, color=_GREEN, alpha=0.2, linewidth=0, label="promising range")
        for number, one in enumerate(exploration.rounds, 1):
            colour = _round_colour(number)
            _box(panel, one.box, across, up, number, fill=False, color=colour, linestyle="--")
            heights = _values(one.path, up) if up else [number] * len(one.path)
            panel.plot(
                _values(one.path, across), heights, "o-", color=colour, label=f"round {number}", clip_on=False
            )
    for number, one in enumerate(exploration.rounds, 1):
        panels[-1].plot(one.path_responses, "o-", color=_round_colour(number))
    panels[-1].set(xlabel="steps from the centre of the box", ylabel=unit)
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)


def contour_figure(
    ranges: Space, sample: Sample, contour: Contour, names: list[str], unit: str, figure: Figure
) -> None:
    """The surface over one or two parameters, at the best setting of the others."""
    shown = {name: ordered(ranges)[name] for name in names[:2]}
    others = {name: kind for name, kind in ranges.items() if name not in shown}
    settings = latin_hypercube(others, _OTHERS, np.random.default_rng(0)) if others else [{}]
    settings += [{name: member[name] for name in others} for member in contour.members]
    mesh = grid(shown, _MESH)
    points = [point | setting for point, setting in itertools.product(mesh, settings)]
    heights = contour.surface.predict(points).reshape(len(mesh), -1).min(axis=1)
    ticks = [levels(kind, _MESH) for kind in shown.values()]

    (panel,) = _panels(figure, 1, height=4.8)
    _scale(panel, "x", names[0], shown[names[0]])
    if len(shown) == 2:
        _scale(panel, "y", names[1], shown[names[1]])
        lines = np.unique(contour.lines)
        if len(lines) > 1:
            surface = heights.reshape(len(ticks[0]), -1).T.clip(lines[0], lines[-1])
            shades = _shades(len(lines) - 1)
            filled = panel.contourf(*ticks, surface, lines, colors=shades)
            figure.colorbar(filled, label=unit, format="{x:.3g}", ticks=lines)
        sampled, chosen = (_values(some, names[1]) for some in (sample.configurations, contour.members))
    else:
        panel.plot(ticks[0], heights, color=_BLUE, label="surface")
        for edge, shade in enumerate(_shades(len(contour.lines) - 1)[:2]):
            panel.axhspan(*contour.lines[edge : edge + 2], color=shade, alpha=0.5, linewidth=0)
        panel.set_ylabel(unit)
        sampled = sample.responses.mean(axis=1).tolist()
        chosen = contour.surface.predict(contour.members).tolist()
    style: dict[str, Any] = {"clip_on": False, "zorder": 3, "edgecolors": "white"}
    panel.scatter(_values(sample.configurations, names[0]), sampled, 22, _GREY, label="sampled", **style)
    places = np.array([_values(contour.members, names[0]), chosen])
    for band, marker, colour in ("A", "o", _RED), ("B", "s", _ORANGE):
        x, y = places[:, np.array(contour.bands) == band]
        panel.scatter(x, y, 80, colour, marker=marker, label=f"chosen from band {band}", **style)
    for member, rise in zip(places[0].argsort(kind="stable"), itertools.cycle(_RISES)):
        panel.annotate(
            str(member + 1),
            tuple(places[:, member]),
            xytext=(0, rise),
            textcoords="offset points",
            ha="center",
            va="center",
            weight="bold",
            family="sans-serif",
            arrowprops={"arrowstyle": "-", "linewidth": 0.6, "shrinkA": 0},
        )
    figure.legend(loc="outside lower center", ncols=4)


def cluster_figure(
    sample: Sample, clusters: Clusters, ranges: Space, names: list[str], figure: Figure
) -> None:
    """The silhouette of each k, the clusters' performance, and where they lie."""
    panels = _panels(figure, 3 if names else 2)
    scores = clusters.silhouettes
    colours = [_BLUE if k == len(clusters.members) else "#c5ccd6" for k in scores]
    panels[0].bar(list(scores), list(scores.values()), color=colours)
    panels[0].set(xlabel="clusters", ylabel="silhouette", xticks=list(scores))
    blocks = np.arange(1, clusters.features.shape[1] + 1)
    panels[1].set(xlabel="block", ylabel="cost, from the block's best (0) to its worst (1)")
    panels[1].xaxis.set_major_locator(MaxNLocator(integer=True))
    if names:
        _scale(panels[2], "x", names[0], ordered(ranges)[names[0]])
        panels[2].set_ylabel("mean rank")
        across, up = np.array(_values(sample.configurations, names[0])), clusters.mean_ranks
    if len(names) > 1:
        _scale(panels[2], "y", names[1], ordered(ranges)[names[1]])
        up = np.array(_values(sample.configurations, names[1]))
    for label, leader in enumerate(clusters.chosen):
        own, colour = clusters.labels == label, COLOURS[label]
        panels[1].plot(blocks, clusters.features[own].T, color=colour, alpha=0.25, linewidth=0.8)
        panels[1].plot(
            blocks, clusters.features[leader], color=colour, linewidth=2, label=f"cluster {label + 1}"
        )
        if names:
            panels[2].scatter(across[own], up[own], 22, colour, clip_on=False)
            panels[2].scatter(
                across[leader], up[leader], 220, colour, marker="*", edgecolors="white", clip_on=False
            )
    figure.legend(loc="outside lower center", ncols=8)


def _shades(count: int) -> list[Any]:
    return list(colormaps["YlGnBu"](np.linspace(0.62, 0.02, count)))


def _round_colour(number: int) -> str:
    return [colour for colour in COLOURS if colour != _GREEN][(number - 1) % (len(COLOURS) - 1)]


def _panels(figure: Figure, count: int, height: float = 3.6) -> list[Axes]:
    columns = min(count, 3)
    rows = -(-count // columns)
    figure.set(size_inches=(10, height * rows), layout_engine="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _values(configurations: list[Configuration], name: str) -> list[float]:
    return [one[name] for one in configurations]


def _box(panel: Axes, box: dict[str, Real], across: str, up: str | None, row: int, **style: Any) -> None:
    low, high = (box[up].low, box[up].high) if up else (row - 0.3, row + 0.3)
    panel.add_patch(
        Rectangle((box[across].low, low), box[across].high - box[across].low, high - low, **style)
    )


def _scale(panel: Axes, letter: str, name: str, kind: Real) -> None:
    settings = {"scale": "log" if kind.log else "linear", "label": name, "lim": (kind.low, kind.high)}
    panel.set(**{letter + key: value for key, value in settings.items()})
    axis = getattr(panel, f"{letter}axis")
    if kind.log:
        if (ratio := kind.high / kind.low) < 300:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if ratio > 10 else MaxNLocator(5))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
    elif isinstance(kind, Integer):
        axis.set_major_locator(MaxNLocator("auto", integer=True))
