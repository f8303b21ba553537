"""The file in which a built-in learner keeps what it has learned: plain JSON under a format version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lkgym.core.errors import InputError

FILE, VERSION = "model.json", 1


def write_parameters(folder: Path, parameters: Mapping[str, Any], file: str = FILE) -> None:
    (folder / file).write_text(json.dumps({"version": VERSION, **parameters}) + "\n", encoding="utf-8")


def read_parameters(folder: Path, file: str = FILE) -> dict[str, Any]:
    parameters = json.loads((folder / file).read_bytes())
    if (version := parameters.pop("version", None)) != VERSION:
        raise InputError(f"The model's format is {version}, and this lkgym reads {VERSION}.")
    return parameters
