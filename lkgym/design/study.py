"""The phases of a design in their order, on any source of trials."""

from dataclasses import dataclass, field

import numpy as np

from lkgym.core.parameters import Space
from lkgym.design.builders import Clusters, Contour, clustering, constant_step, contour_sampling
from lkgym.design.exploration import Exploration, explore
from lkgym.design.lab import Lab
from lkgym.design.options import BUILDERS, Options
from lkgym.design.paramils import param_ils
from lkgym.design.rcs import convex_search
from lkgym.design.sampling import Sample, draw_sample
from lkgym.design.screening import Screening, screen
from lkgym.design.space import Configuration, defaults, describe_range, distinct, grid_size, ordered, varying
from lkgym.hashing import stream_seed


@dataclass
class Study:
    """All that was found. A phase that did not run is None."""

    space: Space  # the initial ranges
    ranges: Space  # the promising ones, or else the initial ones
    members: dict[str, list[Configuration]] = field(default_factory=dict)  # by method
    trials: dict[str, int] = field(default_factory=dict)  # by phase
    notes: list[str] = field(default_factory=list)
    screening: Screening | None = None
    exploration: Exploration | None = None
    sample: Sample | None = None
    contour: Contour | None = None
    clusters: Clusters | None = None


def describe_trials(space: Space, options: Options) -> str:
    """How many trials it will take."""
    corners, trials = grid_size(space, 2), options.trials_of(options.method)
    others = sum(map(options.trials_of, options.comparators))
    rest = f", and the comparators get {others} trials" if others else ""
    screening = (
        f"Screening {len(varying(space))} parameters takes {corners * options.replicates} trials: "
        f"{corners} corners × {options.replicates} replicates."
    )
    if options.method in BUILDERS:
        return f"{screening} With exploration and sampling it is at most {trials} trials{rest}"
    if options.screens:
        return f"{screening} Exploration follows, and then the tuner gets {trials} trials{rest}"
    return f"The tuner gets {trials} trials{rest}"


def conduct(lab: Lab, space: Space, options: Options) -> Study:
    """`options` are resolved."""
    study = Study(space, space)
    if options.screens:
        _narrow(lab, study, options)
    if study.screening and study.screening.flat:
        methods = BUILDERS if options.method in BUILDERS else [options.method]
        study.members = {method: [defaults(space)] for method in (*methods, *options.comparators)}
        return study
    if options.method in BUILDERS:
        _build(lab, study, options)
    else:
        _tune(lab, study, options, options.method)
    for tuner in options.comparators:
        _tune(lab, study, options, tuner)
    return study


def searched(study: Study, options: Options, method: str) -> Space:
    """The ranges that a method's members come from."""
    return study.ranges if method in BUILDERS or options.ranges == "doe" else study.space


def trials_behind(study: Study, options: Options, method: str) -> int:
    """The trials that a method's members rest on: its own, and those that found its ranges."""
    if method in BUILDERS:
        phases = ["screening", "exploration", "sampling"]
    else:
        phases = [
            _phase_of(method, options),
            *(["screening", "exploration"] if options.ranges == "doe" else []),
        ]
    return sum(study.trials.get(phase, 0) for phase in phases)


def _phase_of(tuner: str, options: Options) -> str:
    return "tuning" if tuner == options.method else tuner


def _stream(options: Options, name: str) -> np.random.Generator:
    return np.random.default_rng(stream_seed("design", options.seed, name))


def _count(lab: Lab, study: Study, phase: str) -> None:
    study.trials[phase] = lab.spent - sum(study.trials.values())


def _narrow(lab: Lab, study: Study, options: Options) -> None:
    found = study.screening = screen(lab, study.space, options.replicates, options.significance)
    _count(lab, study, "screening")
    if found.flat:
        study.notes.append(
            "The response has no variance: on each instance every configuration reached the same cost. "
            "Either every trial is optimal or the parameters do nothing, so the portfolio is the default "
            "configuration. Use harder instances or another budget."
        )
        return
    if not found.important:
        study.notes.append(
            f"No parameter is significant at the level {options.significance:g}, so none is fixed and the "
            "ranges are the initial ones. More replicates would show smaller effects."
        )
        return
    lab.say(f"Important: {', '.join(found.important)}.")
    share = (options.total - lab.spent) // 2
    width = min(options.width / found.kept, 1)  # as a share of what screening left
    study.exploration = explore(lab, found.space, share, options.replicates, options.significance, width)
    _count(lab, study, "exploration")
    study.ranges = study.exploration.ranges
    spare = [name for name in varying(study.space) if name not in found.important]
    if spare and not varying(study.ranges):  # fixing them all would leave no portfolio
        study.ranges = {**study.ranges, **{name: study.space[name] for name in spare}}
        study.notes.append(
            f"Each important parameter has one best value, so the others keep their initial ranges: "
            f"{', '.join(spare)}."
        )
    ranges = "; ".join(f"{name} {describe_range(kind)}" for name, kind in study.ranges.items())
    lab.say(f"{study.exploration.ending} Ranges: {ranges}.")
    initial = ordered(study.space)
    for name, kind in ordered(study.ranges).items():
        if (kind.low == initial[name].low) != (kind.high == initial[name].high):
            bound = kind.low if kind.low == initial[name].low else kind.high
            study.notes.append(
                f"The range of {name} ends on its bound, {bound}. Better values may lie beyond."
            )


def _build(lab: Lab, study: Study, options: Options) -> None:
    """All three builders work from the same trials."""
    ranges = study.ranges
    study.members = dict.fromkeys(BUILDERS, constant_step(ranges, options.steps))
    sample = draw_sample(
        lab, ranges, options.total - lab.spent, options.replicates, _stream(options, "sample")
    )
    if len(sample.configurations) == 1:
        study.notes.append("The ranges hold a single configuration, so the portfolio has one member.")
        return
    _count(lab, study, "sampling")
    study.sample = sample
    study.contour = contour_sampling(ranges, sample, options.size, _stream(options, "contour"))
    study.clusters = clustering(sample, _stream(options, "cluster"))
    study.members |= {"contour": study.contour.members, "cluster": study.clusters.members}
    if len(study.contour.members) < options.size:
        study.notes.append(
            f"The contour's two best bands hold only {len(study.contour.members)} configurations."
        )
    if len(study.clusters.members) == 1:
        study.notes.append("Too few of the sampled configurations perform differently to form two clusters.")


def _tune(lab: Lab, study: Study, options: Options, tuner: str) -> None:
    rng, ranges, trials = _stream(options, tuner), searched(study, options, tuner), options.trials_of(tuner)
    if tuner == "rcs":
        found = [convex_search(lab, ranges, trials, options.replicates, rng)]
    else:
        found = param_ils(lab, ranges, trials, rng, options.size if tuner == "paramils_portfolio" else 1)
    _count(lab, study, _phase_of(tuner, options))
    members = study.members[tuner] = distinct(found)
    if len(members) < len(found):
        study.notes.append(
            f"Some of the {len(found)} ParamILS runs ended on identical configurations, which count once."
        )
