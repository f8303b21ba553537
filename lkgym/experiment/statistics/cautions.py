"""What a reader must know before trusting a comparison."""

import math
from itertools import compress

import pandas as pd

from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import runs_of
from lkgym.experiment.statistics.references import OBSERVED
from lkgym.experiment.statistics.resampling import LEVEL, STRICT_LEVEL, least_p

_FEW_FOR_BOOTSTRAP = 10
_FEW_TRAINING_SEEDS = 5


def cautions(comparison: Comparison) -> list[str]:
    return [
        *on_handicaps(comparison.table),
        *_on_pairing(comparison),
        *on_zero_references(comparison),
        *_on_references(comparison),
        *_on_score(comparison),
        *_on_power(comparison),
    ]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: list[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def mismatches(table: pd.DataFrame) -> str:
    """Sentences on each setting in which agents differ on one instance and seed, with an example."""
    runs = runs_of(table).assign(agent=table["agent"].astype(str).to_numpy()).reset_index(drop=True)
    played, text = runs.groupby(["digest", "seed"])["agent"], ""
    for name in runs.columns.drop(["digest", "seed", "agent"]):
        alike = runs.groupby(["digest", "seed", name])["agent"]
        uneven = alike.transform("nunique") < played.transform("nunique")
        if uneven.any():
            example = runs[played.ngroup() == played.ngroup()[uneven].min()]
            agents = example.groupby(name)["agent"].unique().map(sorted).map(some)
            values = "; ".join(f"{value} for {names}" for value, names in agents.items())
            text += f" The agents differ in their {name.removesuffix('_digest')}: {values}."
    return text


def on_handicaps(table: pd.DataFrame) -> list[str]:
    if "speeds" not in table or not (speeds := sorted(set(table["speeds"].dropna()))):
        return []
    return [f"Handicap: members were charged as if they ran at other speeds ({'; '.join(speeds)})."]


def on_zero_references(comparison: Comparison) -> list[str]:
    if not (apart := comparison.apart):
        return []
    means = apart.pairing.mean(apart.column("cost")).mean(axis=1)
    scores = [f"{apart.agents[place]} {means[place]:z.4g}" for place in apart.contenders]
    return [
        f"The reference is zero on {some(apart.pairing.instances)}, so there is no relative error. "
        f"Such instances are left out of the ranking and scored apart. Mean cost there: {some(scores)}."
    ]


def _on_pairing(comparison: Comparison) -> list[str]:
    if not comparison.unpaired:
        return []
    return [
        f"The ranking leaves out {counted(comparison.unpaired, 'finished episode')}, "
        f"where not every agent finished the same task.{mismatches(comparison.table)}"
    ]


def _on_references(comparison: Comparison) -> list[str]:
    references, labels, notes = comparison.references, comparison.pairing.instances, []
    if OBSERVED in references.kinds and len(comparison.agents) == 1:
        notes.append(
            "With one agent and no known reference, MRE means little: it only compares the agent's seeds "
            "with its own best. Add another agent."
        )
    if len(set(references.kinds)) > 1:
        notes.append("The references are of mixed kinds, so compare this MRE only within this table.")
    margins = references.costs - references.lowest
    if beaten := list(compress(labels, margins > comparison.slack * references.scales)):
        notes.append(
            f"An episode beat the reference on {some(beaten)}. The reference stays, "
            "so that error is negative, and it counts towards MFB."
        )
    if references.zero.all():
        notes.append(
            "The reference is zero on every instance, so there is no relative error. Each cost is scored "
            "as a share of its instance's worst."
        )
    elif mixed := list(compress(labels, (references.costs < 0) & (references.highest > 0))):
        notes.append(f"Costs have both signs on {some(mixed)}, so errors there may outweigh all others.")
    return notes


def _on_score(comparison: Comparison) -> list[str]:
    if comparison.score:
        return comparison.score.notes(comparison.agents)
    roles = {role: [comparison.agents[one] for one in agents] for role, agents in comparison.roles.items()}
    if not any(roles.values()):
        return []
    found = "; ".join(f"{role}: {some(agents) or 'none'}" for role, agents in roles.items())
    return [f"There is no score: it takes one agent in each role ({found})."]


def _on_power(comparison: Comparison) -> list[str]:
    instances, pairs, notes = len(comparison.pairing.instances), len(comparison.pairs[0]), []
    for level in (LEVEL, STRICT_LEVEL) if pairs else ():
        if least_p(instances, pairs) > level:
            needed = math.ceil(math.log2(2 * pairs / level))
            notes.append(
                f"Too few instances for significance at p ≤ {level}: that takes {needed} for "
                f"{counted(pairs, 'pair')} of agents, not {instances}. More seeds do not help."
                if instances < needed
                else f"Too many agents for significance at p ≤ {level}. Compare fewer at a time."
            )
            break
    if instances == 1:
        notes.append("One instance gives no interval.")
    elif instances < _FEW_FOR_BOOTSTRAP:
        notes.append(f"Bootstrap intervals from {instances} instances tend to be too narrow.")
    if few := [agent for agent, own in comparison.models.items() if 1 < len(own) < _FEW_TRAINING_SEEDS]:
        notes.append(
            f"Intervals from under {_FEW_TRAINING_SEEDS} training seeds tend to be too narrow: {some(few)}."
        )
    return notes
