"""The loop of every training: rounds of episodes on one pool, each followed by a checkpoint."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from lkgym.core.agent import Training
from lkgym.errors import InputError
from lkgym.files.versioned import fields_of
from lkgym.files.writing import replace_file

FILE, VERSION = "checkpoint.npz", 1
MEASURE = "100 × return below the instance's best"
_POINTS = 25  # of a learning curve

type State = dict[str, Any]  # all that the next round depends on, as JSON's values and NumPy arrays
type Played = list[tuple[int, float]]  # each episode's instance and result


def run_rounds(
    training: Training, count: int, size: int, play_round: Callable[[int, State], Played]
) -> State:
    """Call `play_round(index, state)` for each round of `size` episodes that has not been played yet.

    It may change the state, whose "played" gathers what it returns. If it takes its random numbers from
    the index alone, a resumed training goes exactly as an unbroken one.
    """
    file = training.checkpoints / FILE
    state = _read(file) if file.exists() else {"played": []}
    with training.progress("Training", count * size, len(state["played"])) as advance:
        for index in range(len(state["played"]) // size, count):
            state["played"] += play_round(index, state)
            _write(file, state)
            for _ in range(size):
                advance()
    return state


def log_curve(training: Training, instances: Sequence[int], returns: np.ndarray) -> None:
    """Each return is measured against the best on its instance, since the episodes are on different ones."""
    best = np.full(training.instance_count, -np.inf)
    np.maximum.at(best, list(instances), returns)
    log_means(training, 100 * (best[list(instances)] - returns), MEASURE)


def log_means(training: Training, values: np.ndarray, measure: str) -> None:
    """From a value for each episode."""
    for part in np.array_split(np.arange(len(values)), min(_POINTS, len(values))):
        training.log(part[-1] + 1, values[part].mean(), measure, "training, exploring")


def _write(file: Path, state: State) -> None:
    arrays, content = [], io.BytesIO()

    def set_aside(array: np.ndarray) -> dict[str, str]:
        arrays.append(array)
        return {"$array": f"arr_{len(arrays) - 1}"}

    text = json.dumps({"version": VERSION, **state}, default=set_aside)
    np.savez(content, *arrays, state=text.encode(), allow_pickle=False)
    replace_file(file, content.getvalue())


def _read(file: Path) -> State:
    try:
        with file.open("rb") as opened, np.load(opened) as saved:
            state = json.loads(
                saved["state"].item(), object_hook=lambda one: saved.get(one.get("$array"), one)
            )
        return fields_of(state, VERSION)
    except BadZipFile, ValueError, EOFError, KeyError, TypeError, OSError:
        raise InputError(f"{file} is damaged, or from another lkgym. Delete it to train afresh.") from None
