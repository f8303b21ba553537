"""The file in which a built-in learner keeps what it has learned: plain JSON under a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lkgym.files.versioned import fields_of

FILE, VERSION = "model.json", 1


def write_parameters(folder: Path, parameters: Mapping[str, Any], file: str = FILE) -> None:
    (folder / file).write_text(json.dumps({"version": VERSION, **parameters}) + "\n", encoding="utf-8")


def read_parameters(folder: Path, file: str = FILE) -> dict[str, Any]:
    return fields_of(json.loads((folder / file).read_bytes()), VERSION)
