"""Which of a table's agents are training seeds of one method, and a test that allows for their variance."""

import numpy as np
import pandas as pd
lazy from scipy.special import stdtr

from lkgym.experiment.statistics.pairing import counting_order, varied
from lkgym.experiment.statistics.resampling import Samples

type Methods = dict[str, dict[str, str]]  # a method -> the label of each of its agents -> its training seed


def texts(table: pd.DataFrame, name: str) -> pd.Series:
    """An optional column as texts, the same after `pd.concat` or CSV has made floats and NaN of it."""
    if name not in table:
        return pd.Series("", table.index)
    codes, values = pd.factorize(table[name])
    shown = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values]
    return pd.Series(np.array([*shown, ""], object)[codes], table.index)  # an empty cell has the code −1


def with_seeds_apart(table: pd.DataFrame) -> pd.DataFrame:
    """A label for each model, where tables of several models under one label were concatenated."""
    if "training_seed" not in table:
        return table
    agent, method, seed = (texts(table, name) for name in ("agent", "method", "training_seed"))
    method = method.mask((method == "") & (seed != ""), agent)
    own = (method + "(seed=" + seed + ")").where(seed != "")
    shared = own.notna() & (own.groupby(agent).transform("nunique") > 1)
    return table.assign(agent=agent.mask(shared, own), method=method)


def methods_of(table: pd.DataFrame) -> tuple[Methods, list[str]]:
    """The methods that have several agents, and notes on those whose agents must stay apart."""
    if "method" not in table:
        return {}, []
    named = table.assign(**{name: texts(table, name) for name in ("agent", "method", "training_seed")})
    methods, notes = {}, []
    for method, rows in named[named["method"] != ""].drop_duplicates("agent").groupby("method"):
        seeds = rows["training_seed"]
        if differing := varied(rows, ["slices", "sharing"]):
            notes.append(f"The agents of {method} stay apart: they differ in {' and '.join(differing)}.")
        elif seeds[seeds != ""].duplicated().any():
            notes.append(f"The agents of {method} stay apart: some have the same training seed.")
        elif len(rows) > 1:
            pairs = zip(rows["agent"], seeds, strict=True)
            methods[str(method)] = dict(sorted(pairs, key=lambda pair: [*map(counting_order, pair[::-1])]))
    return methods, notes


def seed_test(samples: Samples, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two-sided p-values of a t test with training seeds and instances as crossed random effects.

    The variance of the mean difference is that due to the instances plus that due to each agent's seeds,
    with Satterthwaite's degrees of freedom. It counts their interaction twice, so the test is conservative.
    A pair in which neither has several seeds gets 0, and is left to the tests over instances.
    """
    p_values = np.zeros(len(first))
    for place, pair in enumerate(zip(first, second, strict=True)):
        one, other = (samples[agent] for agent in pair)
        if len(one) == len(other) == 1:
            continue
        differences = one.mean(axis=0) - other.mean(axis=0)
        sources = [each for each in (differences, one.mean(axis=1), other.mean(axis=1)) if len(each) > 1]
        variances = np.array([each.var(ddof=1) / len(each) for each in sources])
        if (total := variances.sum()) > 0:
            freedom = 1 / np.sum((variances / total) ** 2 / [len(each) - 1 for each in sources])
            p_values[place] = 2 * stdtr(freedom, -abs(differences.mean()) / np.sqrt(total))
    return p_values
