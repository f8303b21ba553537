"""How a command ends: one message and an exit status, and promptly on Ctrl-C."""

import logging
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lkgym.errors import LkgymError

INTERRUPTED = 130


def message_of(error: Exception) -> str:
    """Any error but lkgym's own may be a fault in a user's code, which its traceback helps to find."""
    return str(error) if isinstance(error, LkgymError) else "".join(traceback.format_exception(error))


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Hydra lets an exit pass, where it would turn a callback's exception into a warning."""
    try:
        yield
    except Exception as error:
        sys.exit(message_of(error))


@contextmanager
def one_message(on_interrupt: Callable[[], str] = lambda: "Stopped.") -> Iterator[None]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it announces a slow first start
    try:
        with exit_on_error():
            yield
    except KeyboardInterrupt:
        print(on_interrupt(), file=sys.stderr)
        sys.exit(INTERRUPTED)
