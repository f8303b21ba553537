"""The file in which a built-in learner keeps what it has learned: plain JSON under a format version."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from lkgym.files.versioned import fields_of
from lkgym.learning.network import Network
from lkgym.learning.regression import network_of
from lkgym.learning.scaling import REACH, Scaling

FILE, VERSION = "model.json", 2


def write_model(folder: Path, fields: Mapping[str, Any]) -> None:
    text = json.dumps({"version": VERSION, **fields}, default=np.ndarray.tolist)
    (folder / FILE).write_text(text + "\n", encoding="utf-8")


def read_model(folder: Path) -> dict[str, Any]:
    former = folder / "network.json"  # version 1's name for an SB3 agent's file
    document = json.loads((former if former.exists() else folder / FILE).read_bytes())
    return fields_of(document, VERSION, {1: _from_version_1})


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """It had one kind of network for `learned` and another for the SB3 agents."""
    if "weights" in old:
        arrays = {name: np.array(values, float) for name, values in old["weights"].items()}
        arrays["input"] = np.vstack([arrays["shared"], arrays["own"], arrays["mix"]])
        mean, spread = np.hstack([old["scales"]["shared"], old["scales"]["own"]])
        return asdict(network_of(arrays, Scaling(mean - REACH * spread, mean + REACH * spread, 1 / spread)))
    if "layers" in old:
        (weights, biases), *rest = [(np.transpose(weights), biases) for weights, biases in old["layers"]]
        ones = np.ones(len(weights))
        low, high = np.array(old.get("limits", [0 * ones, ones]), float)
        layers = [(weights, biases + (low + high) / 2 @ weights), *rest]  # its inputs were not centred
        scaling = Scaling(low, high, ones)
        return asdict(Network(scaling, layers, old["activation"], old["head"], old["decisions"]))
    return old
