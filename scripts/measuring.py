"""What the measuring scripts share: their command line, runs that can be resumed, and tables."""

import argparse
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import lkgym
from lkgym.catalog.problems import problem_names
from lkgym.core.ratios import relative_error
from lkgym.experiment.statistics.resampling import bootstrap_interval, flips_for, holm, paired_t_test
from lkgym.studies.ratios import error_ratios, ratio_text


def command_line(description: str | None, problems: int | str = "+", folder: bool = True) -> Any:
    """A parser that takes problems and --workers, and perhaps the --folder that its runs go to."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problems", nargs=problems, choices=problem_names())
    parser.add_argument("--workers", type=int)
    if folder:
        parser.add_argument("--folder", type=Path, default=Path("runs/control"))
    return parser


def into(folder: Path) -> dict[str, Any]:
    """Begin a run there, or go on with it. After changing a solver, delete the folder."""
    return {"resume" if any(folder.glob("*")) else "output": folder}


def evaluate(agents: Any, problem: str, folder: Path, **settings: Any) -> pd.DataFrame:
    return lkgym.evaluate(agents, problem, **into(folder), **settings)


def best_costs(table: pd.DataFrame) -> pd.Series:
    """For each row the best cost that any row has on its instance."""
    return table.groupby("instance").cost.transform("min")


def gaps(table: pd.DataFrame, references: pd.Series, measure: str = "cost") -> pd.DataFrame:
    """[agent, instance]: the mean relative error, in %."""
    errors = 100 * relative_error(table[measure], references[table.index])
    return errors.groupby([table.agent, table.instance]).mean().unstack()


def p_values(values: pd.DataFrame) -> list[float]:
    """Of the first row against each of the others, corrected for their number."""
    others = np.arange(1, len(values))
    return list(holm(paired_t_test(values.to_numpy(), 0 * others, others, flips_for(len(others)))))


def show_comparison(title: str, errors: pd.DataFrame, ours: str) -> None:
    """Each agent's MRE, and ours over it. Intervals resample instances."""
    errors = errors.loc[[ours, *errors.drop(ours).mean(axis=1).sort_values().index]]
    values, rows = errors.to_numpy(), []
    columns = errors.index, values, *bootstrap_interval(values), [math.nan, *p_values(errors)]
    for name, row, low, high, p in zip(*columns, strict=True):
        ratio = "" if name == ours else ratio_text(error_ratios(values[:1], row).iloc[0])
        rows.append([name, f"{row.mean():.3f} [{low:.3f}, {high:.3f}]", ratio, p])
    show(f"{title}, {errors.shape[1]} instances:", ["Agent", "MRE", f"{ours} over it", "p"], rows)


def show(title: str, header: list[str], rows: Iterable[Iterable[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(title, "", _line(header), _line(["---"] * len(header)), sep="\n")
    for row in rows:
        print(_line(row), flush=True)
    print()


def _line(row: Iterable[Any]) -> str:
    return f"| {' | '.join(map(_cell, row))} |"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.3f}"
    return str(value).replace("|", r"\|")
