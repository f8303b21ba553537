"""Carchrae and Beck's perfect classifiers, which pick a single member with hindsight."""

import re

import numpy as np
import pandas as pd

from lkgym.experiment.statistics.ties import dense_ranks

ORACLES = ("best-subset", "best-instance")


def family(label: str) -> str:
    """An instance's subset: its label up to the first digit, such as "ta" or "jsp-mc-test"."""
    label = re.sub(r"(-[0-9a-f]{8}| \[[0-9a-f]{8}\])$", "", label)  # a hash that tells namesakes apart
    return re.split(r"\d", label, maxsplit=1)[0].rstrip("-_. ") or "other"


def oracle_choices(errors: np.ndarray, labels: list[str]) -> np.ndarray:
    """From mean errors as [member, instance], the member that each oracle picks, as [oracle, instance]."""
    subset, _ = pd.factorize(np.array([family(label) for label in labels]))
    totals = np.array([np.bincount(subset, weights=row) for row in errors])
    return np.array([dense_ranks(totals.T).argmin(axis=1)[subset], dense_ranks(errors.T).argmin(axis=1)])
