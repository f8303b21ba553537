"""What a long job shows on standard error."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from numba.core import event
from rich import progress
from rich.console import Console
from rich.live import Live
from rich.text import Text

from lkgym.core.episode import warm_up
from lkgym.core.instance import Instance
from lkgym.env.budget import check_budget
from lkgym.env.tasks import ends
from lkgym.play.player import Player

_LOG_EVERY = 10.0  # seconds between lines, where there is no terminal to draw a bar on


def console(show: bool = True) -> Console:
    """Without markup, so that users' names stay text."""
    return Console(stderr=True, quiet=not show, markup=False, highlight=False, emoji=False, soft_wrap=True)


def shown(asked: bool | None) -> bool:
    """What `progress=` means: left out, it is shown on a terminal."""
    return console().is_terminal if asked is None else asked


@contextmanager
def counting(title: str, total: int, show: bool, done: int = 0) -> Iterator[Callable[[], None]]:
    """A progress bar. Call what it yields once for each thing done."""
    out, logged = console(show), time.monotonic()
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    with progress.Progress(
        *columns, console=out, disable=not (show and out.is_terminal), refresh_per_second=4
    ) as bar:
        task = bar.add_task(title, total=total, completed=done)

        def advance() -> None:
            nonlocal done, logged
            done += 1
            bar.advance(task)
            if show and not out.is_terminal and (done == total or time.monotonic() > logged + _LOG_EVERY):
                out.print(f"{title}: {done}/{total}")
                logged = time.monotonic()

        yield advance


@contextmanager
def watching(best: Callable[[], Any], show: bool) -> Iterator[None]:
    """A live line with the time and the best value, which is None until there is one."""
    began, out = time.monotonic(), console(show)

    def status() -> Text:
        value = "none yet" if (found := best()) is None else f"{found:,}"
        return Text(f"{time.monotonic() - began:6.1f} s   best {value}")

    live = Live(console=out, get_renderable=status, transient=True)
    with live if show and out.is_terminal else nullcontext():
        yield


@contextmanager
def handling(handler: Any, *signals: signal.Signals) -> Iterator[None]:
    """Handle signals for a while. Only the main thread can, and elsewhere none arrive."""
    is_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in signals if is_main}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)


class _Announcer(event.Listener):
    def __init__(self, show: bool) -> None:
        self._due = show

    def on_start(self, _: Any) -> None:
        if self._due:
            self._due = False
            console().print("Compiling the solvers. This happens once, and takes up to a minute.")

    def on_end(self, _: Any) -> None:
        pass


def prepare(players: Sequence[Player], instances: Sequence[Instance], show: bool) -> None:
    """Compile or load every kernel now, so that workers find them in the cache, and check the budget."""
    problem = players[0].problem
    with event.install_listener("numba:compile", _Announcer(show)):
        for player in players:
            warm_up(problem, instances[0], player.played)
    check_budget(problem, instances, ends(players[0].settings.budget)[0], players[0].settings)
