"""An exception in a user's code, as one line that stands in for its traceback."""

import sys
import traceback

from lkgym.usercode.sources import is_library


def described(error: BaseException) -> str:
    """With the last line of the user's own that ran, which says more than one deep in a library."""
    frames = list(traceback.walk_tb(error.__traceback__))[1:]  # the first is the one that caught it
    places = [
        (module, f" ({frame.f_code.co_filename}, line {line})")
        for frame, line in reversed(frames)
        if (module := frame.f_globals.get("__name__", "")).partition(".")[0] not in sys.stdlib_module_names
    ]
    _, place = min(places, key=lambda pair: is_library(pair[0]), default=("", ""))
    return f"{type(error).__name__}: {error}{place}"
