"""Ctrl-C while kernels compile."""

import signal
import threading
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


def dying_at_once() -> AbstractContextManager[Any]:
    """LLVM does not hear Ctrl-C for seconds, and may swallow it. Results are on disk, so just exit."""
    return event.install_listener("numba:compiler_lock", _Listener())


class _Listener(event.Listener):
    def __init__(self) -> None:
        self.handlers: list[Any] = []  # compilations nest

    def on_start(self, _: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            self.handlers.append(signal.getsignal(signal.SIGINT))
            if self.handlers[-1] is signal.default_int_handler:
                signal.signal(signal.SIGINT, signal.SIG_DFL)

    def on_end(self, _: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, self.handlers.pop())
