"""What a comparison leaves behind: its table, its failures and a picture."""

import json
import warnings
from collections import Counter
from collections.abc import Sequence

import numpy as np
lazy import pandas as pd

from lkgym.core.record import Record
from lkgym.env.picture import picture_bytes
from lkgym.errors import LkgymError
from lkgym.experiment.stage import Stage
from lkgym.experiment.table import csv_text, episode_row, episode_table, in_order
from lkgym.files.owned import write_own
from lkgym.play.playing import EpisodeSpec
from lkgym.store.folder import PICTURE, PICTURE_FACTS, RESULTS
from lkgym.store.plan import Plan

FILES = (RESULTS, PICTURE, PICTURE_FACTS)


class EvaluationError(LkgymError):
    """Some episodes failed.

    Args:
        table: The episodes that finished.
        failures: The records of the rest.
    """

    def __init__(self, table: pd.DataFrame, failures: list[Record]) -> None:
        super().__init__(table, failures)
        self.table, self.failures = table, failures

    def __str__(self) -> str:
        first = {(record.agent, record.error): record for record in reversed(self.failures)}
        lines = [f"{len(self.failures)} of {len(self.failures) + len(self.table)} episodes failed."]
        for (agent, error), count in Counter((r.agent, r.error) for r in self.failures).most_common(5):
            record, more = first[agent, error], f" and {count - 1} more" if count > 1 else ""
            lines.append(f"  {agent} on {record.instance}, seed {record.seed}{more}: {error}")
        return "\n".join(lines)


def compare(stage: Stage, plan: Plan, episodes: Sequence[EpisodeSpec], show: bool) -> pd.DataFrame:
    """Play the episodes, and return their table in the order of the plan."""
    plan, folder = stage.accepted(plan, episodes), stage.folder
    if folder:
        folder.save(plan)
    rows, failures, first = {}, [], episodes[0]
    best: Record | None = None  # on the first instance, for the picture
    try:
        for record in stage.play(plan, episodes, "Episodes" if show else None):
            if record.error is not None:
                failures.append(record)
                continue
            rows[record.slot] = episode_row(record, plan)
            if record.digest == first.instance.digest:
                best = min(record, best or record, key=lambda each: (each.cost, each.key))
    finally:
        table = episode_table(in_order(rows, plan.entries, plan.instances))
        if folder:
            write_own(folder.path, {RESULTS: csv_text(table)})
    if folder and best:
        write_own(folder.path, _picture(first, best))
    if failures:
        table.attrs["failed"] = dict(Counter(record.agent for record in failures))
        raise EvaluationError(table, failures)
    return table


def _picture(episode: EpisodeSpec, record: Record) -> dict[str, str | bytes]:
    """Drawn now, so that a report needs neither the instance nor the problem's code."""
    try:
        image = picture_bytes(episode.player.problem, episode.instance, np.asarray(record.solution))
    except Exception as error:  # a user's `draw` must not cost them the results
        warnings.warn(f"The best solution could not be drawn: {error!r}", stacklevel=2)
        return {}
    facts = {name: getattr(record, name) for name in ("key", "agent", "instance", "digest", "seed", "cost")}
    return {PICTURE: image, PICTURE_FACTS: json.dumps(facts)}
