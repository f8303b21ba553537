"""The stored command that `resume=` repeats."""

import json
import re
import shlex
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from lkgym.commands.overrides import FOLDER_KEYS, Overrides, parse, root_of, values_of
from lkgym.commands.trust import needs_consent
from lkgym.errors import InputError
from lkgym.files.versioned import stored
from lkgym.store.plan import SWEEP, plan_file, read_plan

COMMAND, COMMAND_VERSION = "command.json", 1


def command_text(application: str, overrides: list[str], sweep: bool) -> str:
    fields = {"application": application, "sweep": sweep, "overrides": overrides}
    return json.dumps({"version": COMMAND_VERSION, **fields})


def resumed(application: str, folder: Path, given: Overrides, schema: DictConfig) -> tuple[Overrides, bool]:
    """The stored overrides, with the given ones in their places, and whether they make a sweep."""
    if not (folder / COMMAND).is_file():
        raise InputError(f"Cannot resume {folder}: it is not the folder of a run begun on the command line.")
    with stored(folder / COMMAND, COMMAND_VERSION, "the command of a run") as fields:
        began, sweep = fields["application"], bool(fields["sweep"])
        if began != application:
            raise InputError(f"Resume with the command that began the run, python -m lkgym.{began}.")
        # Hydra's own keys could make it call anything, and a package or a group's path could reach them.
        lines = [line for line in fields["overrides"] if re.match(r"[+~]*[\w.]+(=|$)", line)]
        old = parse([line for line in lines if root_of(line) not in ("hydra", *FOLDER_KEYS)], schema, sweep)
    if sweep and (changed := [key for key in given if _axis(given, key) != _axis(old, key)]):
        raise InputError(
            f"Cannot resume {folder} with other swept values of {changed[0]}: they number its jobs."
        )
    home = sweep_above(folder) or folder
    if doubted := [key for key in old if key not in given and needs_consent(key, values_of(old[key]), home)]:
        raise InputError(
            f"The command stored in {folder} could run code from that folder or from an installed package. "
            f"If you trust it, add this to resume=: {shlex.join(str(old[key].input_line) for key in doubted)}"
        )
    return old | given, sweep


def sweep_above(folder: Path) -> Path | None:
    above = folder.resolve().parent
    return above if plan_file(above) and read_plan(above).study == SWEEP else None


def _axis(overrides: Overrides, key: str) -> list[Any] | None:
    return values_of(overrides[key]) if key in overrides and overrides[key].is_sweep_override() else None
