"""Hashes of content: they identify instances and episodes, and seed the random streams."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    """A hash of arrays and JSON-like values that is the same on every machine."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        numbers = np.ascontiguousarray(value, "<f8" if value.dtype.kind == "f" else "<i8")
        return [numbers.dtype.kind, value.shape, hashlib.sha256(numbers.data).hexdigest()]
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"a {type(value).__name__} is not an array, number, string, list or dict")


def stream_seed(instance_digest: str, seed: int, stream: str) -> int:
    """63 bits that start one named random stream of an episode."""
    return int.from_bytes(hashlib.sha256(f"{instance_digest}/{seed}/{stream}".encode()).digest()[:8]) >> 1
