"""How a command ends: one message and an exit status, and promptly on Ctrl-C."""

import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from lkgym.errors import LkgymError

INTERRUPTED = 130


@contextmanager
def one_message(on_interrupt: Callable[[], str] = lambda: "Stopped.") -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        with event.install_listener("numba:compiler_lock", _DieAtOnce()):
            yield
    except LkgymError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print(on_interrupt(), file=sys.stderr)
        sys.exit(INTERRUPTED)


class _DieAtOnce(event.Listener):
    """LLVM does not hear Ctrl-C for seconds, and may swallow it. Results are on disk, so just exit."""

    depth = 0
    replaced = False

    def on_start(self, _: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            self.depth += 1
            if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
                self.replaced = True

    def on_end(self, _: Any) -> None:
        if threading.current_thread() is threading.main_thread():
            self.depth -= 1
            if self.depth == 0 and self.replaced:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                self.replaced = False
