"""What a design has to say: its portfolio, and the evidence of each phase."""

from collections.abc import Iterator, Sequence
from functools import partial

from lkgym.design.exploration import Exploration
from lkgym.design.lab import UNITS
from lkgym.design.options import Options
from lkgym.design.regression import CONSTANT
from lkgym.design.screening import Screening
from lkgym.design.space import describe_range, ordered, varying
from lkgym.design.study import Study
from lkgym.experiment.report.cells import BLANK, Cell, Table, number, p_text, words
from lkgym.experiment.report.findings import Exhibit, Findings, Listing, Plot
lazy from lkgym.design import figures


def design_findings(
    problem: str, solver: str, instances: int, options: Options, study: Study, portfolio_text: str
) -> Findings:
    """The chapter on a design that was made on so many training instances."""
    facts = {
        "Method": options.method,
        "Members": str(len(study.members[options.method])),
        "Training instances": str(instances),
        **{f"Trials, {phase}": str(count) for phase, count in study.trials.items()},
        "Budget of a trial": f"{options.describe_budget()}, {options.clock} clock",
        "Seed": str(options.seed),
    }
    findings = Findings(f"Portfolio design for {solver} on {problem}", [], facts, study.notes, kind="design")
    findings.exhibits += [Listing("portfolio", "Portfolio", "", portfolio_text), _ranges(study)]
    findings.exhibits += filter(None, _phases(study, options))
    return findings


def draw(study: Study, unit: str) -> dict[str, Plot]:
    """The figures that this study has data for."""
    effects, plots = study.screening.fit.terms if study.screening else {}, {}
    names = sorted(ordered(study.ranges), key=lambda name: -effects[name].f if effects else 0)
    if study.exploration and study.exploration.rounds:
        caption = (
            f"Each round runs the corners and centre of a dashed box on {study.exploration.replicates} "
            "blocks. While the plane holds, the path follows its steepest descent. Once it fails, the path "
            "leads to the minimum of a quadratic. The next box, or the promising range, lies around the "
            "path's best point."
        )
        figure = partial(figures.descent_figure, study.space, study.exploration, names, unit)
        plots["descent"] = Plot("exploration", "Exploration", caption, figure)
    if study.sample and study.contour and names:
        caption = (
            f"A quadratic surface through {len(study.sample.configurations)} sampled configurations, and the "
            "contour portfolio's members, from its best band A and the next band B."
        )
        if len(names) == 1:
            caption += " Only one parameter kept a range, so the surface is a curve."
        if len(varying(study.ranges)) > len(names[:2]):
            caption += (
                " Parameters not on an axis take their best values, so a member of B can appear over A."
            )
        figure = partial(figures.contour_figure, study.ranges, study.sample, study.contour, names, unit)
        plots["contour"] = Plot("contour", "Contour sampling", caption, figure)
    if study.sample and study.clusters:
        caption = "A thick line or a star is the best mean rank of its cluster, and so a member."
        figure = partial(figures.cluster_figure, study.sample, study.clusters, study.ranges, names)
        plots["clusters"] = Plot("cluster", "Clusters", caption, figure)
    return plots


def effects_table(study: Study, options: Options) -> Table | None:
    """Nothing where there was no screening, or it told no configurations apart."""
    if not (screening := study.screening) or screening.flat:
        return None
    rows = []
    for name, term in screening.fit.terms.items():
        style = "best" if name != CONSTANT and term.p <= options.significance else ""
        values = None if name == CONSTANT else term.effect, term.coefficient, term.standard_error
        cells = [*(number(value, "z.4f", style) for value in values), number(term.t, "z.2f", style)]
        if (freedom := len(term.coefficients)) > 1:
            cells = [*[Cell(BLANK)] * 3, Cell(f"F = {term.f:z.2f} on {freedom} degrees of freedom", style)]
        rows.append([words(name, style), *cells, number(term.p, p_text, style)])
    caption = (
        f"Effects and coefficients in coded units, from {screening.runs} trials in {options.replicates} "
        f"blocks, with {screening.fit.freedom} degrees of freedom for error. A block is an instance with a "
        f"seed. The response is in {UNITS[options.response]}, so a negative effect favours the high end. "
        f"Bold rows are significant at {options.significance:g}."
    )
    return Table("screening", "Screening", caption, ["Term", "Effect", "Coef", "SE Coef", "T", "P"], rows)


def _phases(study: Study, options: Options) -> Iterator[Exhibit | None]:
    plots = draw(study, UNITS[options.response])
    yield effects_table(study, options)
    if study.exploration:
        yield from (plots.get("descent"), _rounds(study.exploration))
    if study.sample and study.contour and study.clusters:
        caption = (
            f"Each of the {len(study.sample.configurations)} sampled configurations ran on "
            f"{study.sample.responses.shape[1]} blocks. Each band is a tenth of the ranges, or more where "
            "they hold few configurations; A is the best and B the next."
        )
        bands = [words(band) for band in study.contour.bands]
        yield plots.get("contour")
        yield _members(study, "contour", "Contour sampling", caption, {"Band": bands})
        caption = (
            "The same configurations, grouped by k-means on their costs, with the k of highest silhouette."
        )
        ranks = [number(rank, ".2f") for rank in study.clusters.mean_ranks[study.clusters.chosen]]
        yield plots.get("clusters")
        yield _members(study, "cluster", "Clusters", caption, {"Mean rank": ranks})
        grid = _members(study, "constant", "Constant step", "", {})
        grid.folded = f"The grid over the ranges has {len(grid.rows)} members."
        yield grid
    for tuner in options.comparators:
        yield _members(study, tuner, f"Comparator: {tuner}", "", {})


def _ranges(study: Study) -> Table:
    rows = [
        [name, describe_range(kind), _screened(study.screening, name), describe_range(study.ranges[name])]
        for name, kind in study.space.items()
    ]
    header = ["Parameter", "Initial range", "Screening", "Promising range"]
    return Table("portfolio", "Ranges", "The range of each parameter.", header, rows)


def _screened(screening: Screening | None, name: str) -> str:
    if not screening or name not in screening.fit.terms:
        return "not screened"
    if name in screening.important:
        return "important" + (f": {describe_range(screening.space[name])}" if screening.kept < 1 else "")
    return "no effect, but better in the middle" if name in screening.middles else "not significant"


def _rounds(exploration: Exploration) -> Table | Listing:
    if not exploration.rounds:
        return Listing("exploration", "Exploration", "", exploration.ending)
    rows = []
    for place, one in enumerate(exploration.rounds, 1):
        row = [number(place)]
        for kind, slope in zip(one.box.values(), one.slopes, strict=True):
            row += [words(describe_range(kind)), number(slope, "z.4f")]
        rows.append([*row, number(one.interaction, p_text), number(one.curvature, p_text)])
    boxes = [heading for name in exploration.rounds[0].box for heading in (name, f"Slope, {name}")]
    header = ["Round", *boxes, "P, interaction", "P, curvature"]
    return Table("exploration", "Exploration", exploration.ending, header, rows)


def _members(study: Study, method: str, title: str, caption: str, extra: dict[str, Sequence[Cell]]) -> Table:
    rows: list[list[str | Cell]] = [
        [
            f"{method}_{place + 1}",
            *(Cell(str(member[name]), value=member[name]) for name in study.space),
            *(column[place] for column in extra.values()),
        ]
        for place, member in enumerate(study.members[method])
    ]
    return Table(method, title, caption, ["Member", *study.space, *extra], rows)
