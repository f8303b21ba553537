"""`design_portfolio`: from a solver and training instances to a portfolio file and a report."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lkgym.catalog.problems import ProblemSpec, get_problem
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.design import portfolios as files
from lkgym.design.lab import PROCEDURE, Lab
from lkgym.design.options import BUILDERS, TUNERS, Options
from lkgym.design.replay import procedure_of, script_of
from lkgym.design.report import design_findings
from lkgym.design.space import defaults, describe_range
from lkgym.design.study import Study, conduct, describe_trials, searched, trials_behind
from lkgym.design.target import Target, find_target, require_live, training_instances
from lkgym.design.trials import REAL_TIME, TRIALS, Episodes, trial_player
from lkgym.errors import InputError
from lkgym.experiment.evaluation import Experiment
from lkgym.experiment.report.destination import save
from lkgym.experiment.report.document import compose
from lkgym.experiment.stage import Stage
from lkgym.files.owned import require_own
from lkgym.hashing import digest
from lkgym.play.display import prepare, shown
from lkgym.play.player import Player
from lkgym.play.runner import Runner
from lkgym.store.folder import Destination, FolderName, RunFolder, claimed, named_destination
from lkgym.store.plan import DESIGN

# The options that choose DOE's trials. The others may change when a design is resumed.
_FIXED = ("budget", "growth", "clock", "replicates", "significance", "response", "width", "seed", "trials")


@dataclass(frozen=True)
class Design:
    """What `design_portfolio` found. `portfolio`, `path` and each of `portfolios` are fit for `portfolio=`.

    Args:
        method: The method that was asked for.
        portfolios: By method. The three builders share their trials, so one brings the others.
        study: The results of each phase.
        path: The method's portfolio file, if one was written.
        report: The page, likewise.
    """

    method: str
    portfolios: dict[str, dict[str, Any]]
    study: Study
    path: Path | None = None
    report: Path | None = None

    @property
    def portfolio(self) -> dict[str, Any]:
        return self.portfolios[self.method]


def design_portfolio(
    problem: ProblemSpec = Experiment.problem,
    *,
    output: FolderName | None = None,
    resume: FolderName | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Design:
    """Design a portfolio of configurations of one solver, on training instances.

    Args:
        problem: A problem, its name or its Gymnasium id.
        output: A new folder for the trials, `portfolio.yaml` and the report. Without it or `resume`,
            nothing is written.
        resume: The folder of an earlier design.
        progress: Whether to show progress. The default is on a terminal.
        **options: The fields of `lkgym.design.options.Options`, such as `solver`, `method`, `trials`,
            `budget` and `seed`.
    """
    return run_design(problem, Options().changed(options), named_destination(output, resume), shown(progress))


def run_design(spec: ProblemSpec, options: Options, destination: Destination | None, show: bool) -> Design:
    problem = get_problem(spec)
    target = find_target(problem, options.solver, options.parameters)
    options = options.resolved(target.space)
    if options.sharing == "search":
        require_live(target)
    player = trial_player(problem, target, defaults(target.space), options)
    instances = training_instances(problem, options.instances)
    with ExitStack() as stack:
        runner = stack.enter_context(Runner(options.workers))
        folder = (
            stack.enter_context(_opened(destination, player, target, instances, options))
            if destination
            else None
        )
        procedure = PROCEDURE
        if folder:
            config = folder.plan.config
            procedure, options = config["procedure"], replace(options, sharing=config["options"]["sharing"])
        stage = Stage(
            stack.enter_context(claimed(folder.stage(TRIALS))) if folder else None, runner, grows=True
        )
        episodes = Episodes(problem, target, instances, options, stage)
        lab = Lab(episodes, options.response, show, procedure)
        lab.say(f"Designing for {target.name} on {len(instances)} training instances.")
        lab.say(f"{describe_trials(target.space, options)} of {options.describe_budget()}.")
        if len(stage):
            lab.say(f"{len(stage)} trials are stored, and will not run again.")
        prepare([player], instances, show)
        study = conduct(lab, target.space, options)
        episodes.save_plan()
        if not episodes.repeatable:
            study.notes.append(REAL_TIME)
        # In memory a user's solver stands for itself, since one from a notebook has no importable name.
        own = target if "solver" in target.entry else replace(target, entry={"solver": target.solver})
        portfolios = {
            method: files.portfolio_document(problem.name, options.sharing, method, own, members)
            for method, members in study.members.items()
        }
        paths = _write(folder.path, problem, target, len(instances), options, study) if folder else ()
    for note in study.notes:
        lab.say(note)
    return Design(options.method, portfolios, study, *paths)


@contextmanager
def _opened(
    destination: Destination, player: Player, target: Target, instances: list[Instance], options: Options
) -> Iterator[RunFolder]:
    """A new design's folder, or that of an old one which would choose the same trials."""
    fixed = {
        "problem": player.problem.name,
        "solver": target.name,
        "parameters": {name: describe_range(kind) for name, kind in target.space.items()},
        "instances": digest(sorted(instance.digest for instance in instances)),
        **{name: getattr(options, name) for name in _FIXED},
    }
    script = script_of(target, len(instances), options)
    config = {"fixed": fixed, "revision": player.revision, "procedure": PROCEDURE, **script}
    with claimed(destination, DESIGN, map(files.method_file, BUILDERS + TUNERS), config=config) as folder:
        if not folder.old:
            require_own(folder.path, [files.PORTFOLIO])
            folder.save()
        elif changes := [name for name in fixed if folder.old.config["fixed"].get(name) != fixed[name]]:
            raise InputError(f"Cannot resume {folder.path}. Changed since it began: {', '.join(changes)}.")
        else:  # it keeps its procedure, and its sharing unless another is asked for
            old = folder.old.config
            config["procedure"] = procedure_of(old)
            script["options"]["sharing"] = options.sharing or old.get("options", {}).get("sharing")
        yield folder


def _write(
    folder: Path, problem: Problem, target: Target, instances: int, options: Options, study: Study
) -> tuple[Path, Path]:
    texts = {}
    for method, members in study.members.items():
        trials = trials_behind(study, options, method)
        comments = [
            f"Designed with method={method} and seed={options.seed}, from {trials} trials of "
            f"{options.describe_budget()} on training instances. The ranges:",
            *(f"  {name}: {describe_range(kind)}" for name, kind in searched(study, options, method).items()),
        ]
        document = files.portfolio_document(problem.name, options.sharing, method, target, members)
        texts[method] = files.portfolio_text(document, comments)
    path = folder / files.PORTFOLIO
    if "__main__" in target.entry.get("_target_", "").split(".") or "<" in target.entry.get("_target_", ""):
        study.notes.append(
            f"Other programs cannot import {target.name}. Put it at the top level of a module, and set "
            "`_target_` in the portfolio file to its name there."
        )
    if not files.write_portfolios(folder, texts, options.method):
        path = folder / files.method_file(options.method)
        study.notes.append(
            f"{files.PORTFOLIO} was edited, so it is left as it is. The new portfolio is {path}."
        )
    findings = design_findings(problem.name, target.name, instances, options, study, texts[options.method])
    return path, save(folder, *compose([findings]))
