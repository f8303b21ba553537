"""`design_portfolio`: from a solver and training instances to a portfolio file and a report."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lkgym.catalog.problems import get_problem
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.design import folder as files
from lkgym.design.lab import Lab
from lkgym.design.options import Options
from lkgym.design.replay import script_of
from lkgym.design.report import design_report
from lkgym.design.space import defaults, describe_range
from lkgym.design.study import Study, conduct, plan, searched, trials_behind
from lkgym.design.target import Target, find_target, training_instances
from lkgym.design.trials import REAL_TIME, Episodes, trial_player
from lkgym.errors import InputError
from lkgym.experiment.evaluation import Destination, Experiment
from lkgym.experiment.report.folders import PAGE
from lkgym.files.writing import replace_file
from lkgym.hashing import digest
from lkgym.play.display import compile_members, shown
from lkgym.play.playing import Player, revision
from lkgym.play.runner import Runner

# The options that choose DOE's trials. The others may change when a design is resumed.
_PLANNED = ("budget", "growth", "clock", "replicates", "significance", "response", "width", "seed", "trials")


@dataclass(frozen=True)
class Design:
    """`portfolio`, `path` and each of `portfolios` are fit for `portfolio=`."""

    method: str
    portfolios: dict[str, dict[str, Any]]  # by method: the three builders share their trials
    study: Study
    path: Path | None = None  # of the method's portfolio file
    report: Path | None = None

    @property
    def portfolio(self) -> dict[str, Any]:
        return self.portfolios[self.method]


def design_portfolio(
    problem: Any = Experiment.problem,
    *,
    output: str | os.PathLike[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Design:
    """Design a portfolio of configurations of one solver, on training instances.

    `options` are the fields of `lkgym.design.options.Options`, such as `solver`, `method`, `trials`, `budget`
    and `seed`. `output` names a new folder for the trials, `portfolio.yaml` and the report, and `resume`
    an old one. Without either, nothing is written.
    """
    chosen = Options().changed(options)
    if output is not None and resume is not None:
        raise InputError("Give output= for a new design or resume= for an old one, not both.")
    folder = Path(resume or output or "").expanduser()
    if resume is not None:
        files.read_plan(folder)
    destination = Destination(folder, resume is not None) if resume or output else None
    show = shown(progress)
    return run_design(problem, chosen, destination, show)


def run_design(spec: Any, options: Options, destination: Destination | None, show: bool) -> Design:
    problem = get_problem(spec)
    target = find_target(problem, options.solver, options.parameters)
    options = options.resolved(target.space)
    player = trial_player(problem, target, defaults(target.space), options)
    instances = training_instances(problem, options.instances)
    folder = destination.folder if destination else None
    with ExitStack() as stack:
        runner = stack.enter_context(Runner(options.workers))
        if destination:
            script = script_of(target, len(instances), options)
            stack.enter_context(files.opened(destination, _plan(player, target, instances, options), script))
        episodes = Episodes(problem, target, instances, options, runner, folder and folder / files.TRIALS)
        lab = Lab(episodes, options.response, show)
        lab.say(f"Designing for {target.name} on {len(instances)} training instances.")
        lab.say(f"{plan(target.space, options)} of {options.describe_budget()}.")
        if episodes.stored:
            lab.say(f"{episodes.stored} trials are stored, and will not run again.")
        compile_members(problem, instances[0], player.settings.portfolio, show)
        study = conduct(lab, target.space, options)
        if not episodes.repeatable:
            study.notes.append(REAL_TIME)
        # In memory a user's solver stands for itself, since one from a notebook has no importable name.
        entry = target.entry if "solver" in target.entry else {"solver": target.solver}
        portfolios = {
            method: files.portfolio_document(problem.name, options.sharing, method, entry, members)
            for method, members in study.members.items()
        }
        paths = _write(folder, problem, target, len(instances), options, study) if folder else ()
    for note in study.notes:
        lab.say(note)
    return Design(options.method, portfolios, study, *paths)


def _plan(player: Player, target: Target, instances: list[Instance], options: Options) -> dict[str, Any]:
    return {
        "problem": player.problem.name,
        "solver revision": revision(player.problem),
        "solver": [target.name, player.settings.portfolio.digest],
        "parameters": {name: describe_range(kind) for name, kind in target.space.items()},
        "instances": digest(sorted(instance.digest for instance in instances)),
        **{name: getattr(options, name) for name in _PLANNED},
    }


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
        document = files.portfolio_document(problem.name, options.sharing, method, target.entry, members)
        texts[method] = files.portfolio_text(document, comments)
    path = folder / files.PORTFOLIO
    if "__main__" in target.entry.get("_target_", "").split(".") or "<" in target.entry.get("_target_", ""):
        study.notes.append(
            f"Other programs cannot import {target.name}. Put it at the top level of a module, and set "
            "`_target_` in the portfolio file to its name there."
        )
    if not files.write_portfolios(folder, texts, options.method):
        path = folder / files.PORTFOLIOS / f"{options.method}.yaml"
        study.notes.append(
            f"{files.PORTFOLIO} was edited, so it is left as it is. The new portfolio is {path}."
        )
    page = design_report(problem.name, target.name, instances, options, study, texts[options.method])
    replace_file(folder / PAGE, page)
    return path, folder / PAGE
