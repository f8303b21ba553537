"""The tables of a section in which some method has several training seeds."""

import pandas as pd

from lkgym.experiment.report.cells import Cell, Table, estimate_text, number, percent_format, words
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import CONFIDENCE


def aggregates(comparison: Comparison, brief: bool = False) -> Table:
    """The `brief` form is for a terminal, and has only the methods."""
    ranking, percent, rows = comparison.ranking, percent_format(comparison.mre), []
    for row in ranking[ranking["training_seeds"] > brief].itertuples():
        cells = {"Agent": words(row.agent, "oracle" if row.oracle else "")}
        if not brief:
            cells["Training seeds"] = number(row.training_seeds if row.training_seeds > 1 else None)
        cells["IQM %"] = Cell(estimate_text(row, "iqm", percent))
        if comparison.score:
            cells["IQM score"] = Cell(estimate_text(row, "score_iqm"))
        if "improvement" in ranking:
            cells["P(improvement)"] = Cell(estimate_text(row, "improvement"))
            cells["Over"] = words(row.improvement_over)
        rows.append(cells)
    caption = (
        "IQM: the mean of the middle half of the errors, of which there is one for each training seed and "
        f"instance. The {CONFIDENCE:.0%} intervals resample both."
    )
    if "improvement" in ranking:
        caption += " P(improvement): how often the row has the lower error."
    exact = ranking.filter(regex="^agent|training_seeds|iqm|improvement")
    title = "" if brief else "Interquartile means"
    return Table("iqm", title, caption, list(rows[0]), [row.values() for row in rows], exact)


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


def each_seed_briefly(comparison: Comparison) -> Table:
    percent = percent_format(comparison.mre)
    rows = [
        [method, " ".join(f"{row.training_seed or row.agent}={percent(row.mre)}" for row in own.itertuples())]
        for method, own in _by_seed(comparison).groupby("method", sort=False)
    ]
    return Table("training-seeds", "", "", ["Agent", "MRE % of each training seed"], rows)


def _by_seed(comparison: Comparison) -> pd.DataFrame:
    frames = []
    for place, (method, models) in enumerate(comparison.models.items()):
        if len(models) > 1:
            seeds = [comparison.training_seeds[model] for model in models]
            frame = pd.DataFrame({"method": method, "training_seed": seeds, "agent": models})
            frame["mre"] = comparison.samples[place].mean(axis=1)
            frames.append(frame.assign(score=comparison.score.of_seeds(place)) if comparison.score else frame)
    return pd.concat(frames, ignore_index=True).assign(reference=comparison.references.kind)
