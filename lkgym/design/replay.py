"""A stored design's findings, worked out again from its trials. No solver runs, and no code is loaded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from lkgym.core.parameters import Categorical, Integer, Real, Space
from lkgym.design.lab import PROCEDURE, Lab, Trial
from lkgym.design.options import Options
from lkgym.design.portfolios import method_file
from lkgym.design.report import design_findings
from lkgym.design.space import describe
from lkgym.design.study import Study, conduct
from lkgym.design.target import Target
from lkgym.design.trials import REAL_TIME, TRIALS, block_seed
from lkgym.errors import InputError, require_integer
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.results import Results
from lkgym.files.text import reading
from lkgym.store.episodes import read_episodes
from lkgym.store.plan import plan_file, read_plan

_KINDS: dict[str, Any] = {"integer": Integer, "real": Real, "categorical": Categorical}
_UNSCRIPTED = ("solver", "parameters", "instances", "workers")


@dataclass(frozen=True)
class Replay:
    problem: str
    revision: str
    solver: str
    instances: int
    options: Options
    study: Study


def script_of(target: Target, instances: int, options: Options) -> dict[str, Any]:
    """What `replay` needs besides the trials, as plain data."""
    space = {}
    for name, kind in target.space.items():
        label, base = next(pair for pair in _KINDS.items() if isinstance(kind, pair[1]))
        space[name] = {"kind": label, **{field.name: getattr(kind, field.name) for field in fields(base)}}
    kept = {name: value for name, value in vars(options).items() if name not in _UNSCRIPTED}
    return {"instances": instances, "space": space, "options": kept}


def procedure_of(config: Mapping[str, Any]) -> int:
    """The version of the procedure that a stored design follows. The first was not written down."""
    return require_integer("The design's procedure", config.get("procedure", 1), 1, PROCEDURE)


def report(results: Results) -> Findings:
    found = replay(results.folder)
    if not (file := results.folder / method_file(found.options.method)).exists():
        raise unfinished(results.folder)
    with reading(file):
        portfolio = file.read_text(encoding="utf-8", errors="replace")
    return design_findings(
        found.problem, found.solver, found.instances, found.options, found.study, portfolio
    )


def replay(folder: Path) -> Replay:
    config = read_plan(folder).config
    with reading(plan_file(folder) or folder):
        try:
            space: Space = {name: _KINDS[one.pop("kind")](**one) for name, one in config["space"].items()}
            options = Options().changed(config["options"]).resolved(space)
            procedure = procedure_of(config)
            facts = (
                config["fixed"]["problem"],
                config["revision"],
                config["fixed"]["solver"],
                config["instances"],
            )
        except KeyError, TypeError, AttributeError:
            raise InputError("It does not say all that a report needs. Resuming writes it anew.") from None

    costs, repeatable = {}, True
    for record in read_episodes(folder / TRIALS):
        if record.cost is not None:
            costs[record.agent, record.seed] = record.cost
            repeatable &= record.repeatable

    def stored(trials: Sequence[Trial]) -> Iterator[tuple[int, float]]:
        for place, (configuration, block) in enumerate(trials):
            if (cost := costs.get((describe(configuration), block_seed(options.seed, block)))) is None:
                raise unfinished(folder)
            yield place, cost

    study = conduct(Lab(stored, options.response, procedure=procedure), space, options)
    if not repeatable:
        study.notes.append(REAL_TIME)
    return Replay(*facts, options, study)


def unfinished(folder: Path) -> InputError:
    return InputError(
        f"The design in {folder} is unfinished. Finish it with resume=, and it writes its report."
    )
