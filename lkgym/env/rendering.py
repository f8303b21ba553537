"""Pictures of an episode: the cost curve, who ran when, and the best solution."""

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from lkgym.core.clock import TICKS
from lkgym.core.cost import cost_text
from lkgym.core.episode import Episode


def frame(episode: Episode) -> np.ndarray:
    canvas = FigureCanvasAgg(figure(episode))
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[:, :, :3].copy()


def text(episode: Episode) -> str:
    lines = [f"{episode.elapsed / TICKS:.4g} of {episode.budget / TICKS:g} s, best cost {episode.best_cost}"]
    for name, time in zip(episode.portfolio.names, episode.member_time, strict=True):
        lines.append(f"{name:>16} {'#' * round(40 * min(time / episode.budget, 1))}")
    return "\n".join(lines)


@rc_context({"text.parse_math": False, "font.size": 9})
def figure(episode: Episode) -> Figure:
    picture = Figure(figsize=(11.2, 4.8), dpi=100)
    # Fixed margins keep a video's frames steady, and take half the time of an automatic layout.
    grid = picture.add_gridspec(
        2, 2, height_ratios=(2, 1), left=0.09, right=0.98, top=0.93, bottom=0.1, wspace=0.14, hspace=0.08
    )
    curve = picture.add_subplot(grid[0, 0])
    _draw_curve(curve, episode)
    _draw_slices(picture.add_subplot(grid[1, 0], sharex=curve), episode)
    episode.problem.draw(picture.add_subplot(grid[:, 1]), episode.instance, episode.best_solution)
    return picture


def _draw_curve(axes: Axes, episode: Episode) -> None:
    times = [time / TICKS for time, _ in episode.trace] + [episode.elapsed / TICKS]
    values = [episode.problem.signed(cost) for _, cost in episode.trace]
    axes.step(times, [*values, values[-1]], where="post", color="0.15")
    axes.set_xlim(0, episode.budget / TICKS)
    axes.set_ylabel("best value" if episode.problem.maximise else "best cost")
    axes.set_title(f"best {cost_text(values[-1])}" + (", optimal" if episode.optimal else ""), loc="left")
    axes.tick_params(labelbottom=False)


def _draw_slices(axes: Axes, episode: Episode) -> None:
    names = episode.portfolio.names
    spans: list[list[tuple[float, float]]] = [[] for _ in names]
    start = episode.started
    for member, end, _ in episode.slices:
        spans[member].append((start / TICKS, (end - start) / TICKS))
        start = end
    for member, own in enumerate(spans):
        axes.broken_barh(own, (member - 0.4, 0.8), color=colormaps["tab10"](member % 10), linewidth=0)
    axes.set_yticks(range(len(names)), names, fontsize=min(9, 80 / len(names)))
    axes.set_ylim(len(names) - 0.5, -0.5)
    speeds = episode.portfolio.handicaps
    axes.set_xlabel(f"{episode.clock} seconds" + (speeds and f", at speeds {speeds}"))
