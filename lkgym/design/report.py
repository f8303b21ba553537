"""A design's report: one page, with its figures inside."""

from pathlib import Path
from typing import Any

from lkgym.design.folder import PORTFOLIOS
from lkgym.design.lab import UNITS
from lkgym.design.options import Options
from lkgym.design.regression import CONSTANT
from lkgym.design.replay import replay, unfinished
from lkgym.design.space import describe, describe_range, ordered
from lkgym.design.study import Study
from lkgym.errors import InputError
from lkgym.experiment.report.cells import BLANK, p_text
from lkgym.experiment.report.destination import is_our_page
from lkgym.experiment.report.folders import PAGE
from lkgym.experiment.report.page import figure_style, render, to_svg
from lkgym.files.text import reading
from lkgym.files.writing import replace_file, writing
lazy from lkgym.design import figures

GENERATOR = "lkgym design"  # in the head of the page


def rewrite_report(folder: Path, output: Path | None = None) -> Path:
    """Write a stored design's page again, into its own folder or into `output`."""
    path = (output or folder).expanduser() / PAGE
    with reading(path):
        if path.exists() and not is_our_page(path, GENERATOR):
            raise InputError("It is in the way, and is not a design's report. Choose another output folder.")
    found = replay(folder)
    file = folder / PORTFOLIOS / f"{found.options.method}.yaml"
    if not file.exists():
        raise unfinished(folder)
    with reading(file):
        portfolio = file.read_text(encoding="utf-8", errors="replace")
    page = design_report(found.problem, found.solver, found.instances, found.options, found.study, portfolio)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    replace_file(path, page)
    return path


def design_report(
    problem: str, solver: str, instances: int, options: Options, study: Study, portfolio: str
) -> str:
    with figure_style():
        figures = {name: to_svg(figure) for name, figure in draw(study, UNITS[options.response]).items()}
    return render(
        "design.html.jinja",
        Path(__file__).with_name("templates"),
        title=f"Portfolio design for {solver} on {problem}",
        generator=GENERATOR,
        instances=instances,
        options=options,
        study=study,
        portfolio=portfolio,
        figures=figures,
        unit=UNITS[options.response],
        constant=CONSTANT,
        describe=describe,
        describe_range=describe_range,
        p_text=lambda p: BLANK if p is None else p_text(p),
    )


def axes_of(study: Study) -> list[str]:
    """The parameters that have a range to plot, the largest effect first."""
    effects = study.screening.fit.terms if study.screening else {}
    return sorted(ordered(study.ranges), key=lambda name: -effects[name].f if effects else 0)


def draw(study: Study, unit: str) -> dict[str, Any]:
    """The figures that this study has data for, by name."""
    names, drawn = axes_of(study), {}
    if study.exploration and study.exploration.rounds:
        drawn["descent"] = figures.descent_figure(study.space, study.exploration, names, unit)
    if study.sample and study.contour and names:
        drawn["contour"] = figures.contour_figure(study.ranges, study.sample, study.contour, names, unit)
    if study.sample and study.clusters:
        drawn["clusters"] = figures.cluster_figure(study.sample, study.clusters, study.ranges, names)
    return drawn
