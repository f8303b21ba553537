import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings


@pytest.fixture(scope="session")
def data():
    """The folder of public instances."""
    folder = Path(os.environ.get("LKGYM_DATA", ""))
    if not all((folder / library).is_dir() for library in ("jsplib", "qaplib", "tsplib")):
        pytest.skip("LKGYM_DATA does not name a folder with jsplib/, qaplib/ and tsplib/")
    return folder


settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=25)
settings.load_profile("quick")

# A background job inherits an ignored SIGINT, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
