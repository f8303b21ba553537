"""The tables of a section in which some method has several training seeds."""

from typing import Any

import pandas as pd

from lkgym.experiment.report.cells import Cell, Table, estimate_text, number, percent_format, words
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import CONFIDENCE

_ON_IQM = "IQM is the mean of the middle half of the errors, one for each training seed and instance."
_IMPROVEMENT = "P(improvement)"


def aggregates(comparison: Comparison) -> Table:
    ranking, rows = comparison.ranking, []
    for row in ranking.itertuples():
        cells = {
            "Agent": words(row.agent, "oracle" if row.oracle else ""),
            "Training seeds": number(row.training_seeds if row.training_seeds > 1 else None),
        }
        cells |= {title: Cell(text) for title, text in _estimates(comparison, row).items()}
        rows.append(cells | ({"Over": words(row.improvement_over)} if "improvement" in ranking else {}))
    caption = f"{_ON_IQM} The {CONFIDENCE:.0%} intervals resample both."
    if "improvement" in ranking:
        caption += f" {_IMPROVEMENT} is how often the row has a lower error than the agent beside it."
    exact = ranking.filter(regex="^agent|training_seeds|iqm|improvement")
    return Table("iqm", "Interquartile means", caption, list(rows[0]), [row.values() for row in rows], exact)


def each_seed(comparison: Comparison) -> Table:
    exact, percent = _by_seed(comparison), percent_format(comparison.mre)
    rows = [
        [row.method, row.training_seed, row.agent, number(row.mre, percent)]
        + ([number(row.score, "z.2f")] if comparison.score else [])
        for row in exact.itertuples()
    ]
    header = ["Method", "Training seed", "Agent", "MRE %", *(["Score"] if comparison.score else [])]
    caption = f"Each model's own result, on the ranked episodes. {comparison.references.describe()}"
    return Table("training-seeds", "Training seeds", caption, header, rows, exact)


def brief(comparison: Comparison) -> Table:
    """Both tables for a terminal, with a few lines for each method."""
    percent, by_seed, rows = percent_format(comparison.mre), _by_seed(comparison).groupby("method"), []
    for row in comparison.ranking[comparison.seed_counts > 1].itertuples():
        lines = [
            f"{title} over {row.improvement_over}: {text}" if title == _IMPROVEMENT else f"{title}: {text}"
            for title, text in _estimates(comparison, row).items()
        ]
        seeds = by_seed.get_group(row.agent).itertuples()
        each = " ".join(f"{one.training_seed or one.agent}={percent(one.mre)}" for one in seeds)
        rows.append([row.agent, "\n".join([*lines, f"MRE % by seed: {each}"])])
    return Table("iqm", "", _ON_IQM, ["Agent", "Over its training seeds"], rows)


def _estimates(comparison: Comparison, row: Any) -> dict[str, str]:
    texts = {"IQM %": estimate_text(row, "iqm", percent_format(comparison.mre))}
    optional = {"IQM score": "score_iqm", _IMPROVEMENT: "improvement"}
    return texts | {title: estimate_text(row, name) for title, name in optional.items() if hasattr(row, name)}


def _by_seed(comparison: Comparison) -> pd.DataFrame:
    frames = []
    for place, (method, models) in enumerate(comparison.models.items()):
        if len(models) > 1:
            seeds = [comparison.training_seeds[model] for model in models]
            frame = pd.DataFrame({"method": method, "training_seed": seeds, "agent": models})
            frame["mre"] = comparison.samples[place].mean(axis=1)
            frames.append(frame.assign(score=comparison.score.of_seeds(place)) if comparison.score else frame)
    return pd.concat(frames, ignore_index=True).assign(reference=comparison.references.kind)
