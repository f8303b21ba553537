"""The page and its exported files, from the sections."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from lkgym.experiment.report import figures, tables
from lkgym.experiment.report.cells import Table, percent_format
from lkgym.experiment.report.destination import EXPORTS, GENERATOR, Content
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.latex import to_latex
from lkgym.experiment.report.learning import learning_curves
from lkgym.experiment.report.page import figure_style, render, to_pdf, to_svg
from lkgym.experiment.report.picture import Picture, best_picture
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.cautions import counted, some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import LEVEL, least_p


@dataclass
class Exhibit:
    """A table or a figure on the page."""

    anchor: str
    title: str
    caption: str
    files: dict[str, str]  # a format's name -> the file
    table: Table | None = None
    svg: Markup | None = None


@dataclass
class Chapter:
    section: Section
    prefix: str  # of its anchors and files
    verdict: str
    picture: Picture | None
    runs: list[tuple[str, str, str]]  # folder, overrides, versions
    exhibits: list[Exhibit] = field(default_factory=list)


def compose(sections: list[Section]) -> tuple[str, dict[str, Content]]:
    """The page, and the files that go beside it by name."""
    root = Path(os.path.commonpath([folder.parent for section in sections for folder in section.runs]))
    chapters = []
    exports: dict[str, Content] = {}
    for number, section in enumerate(sections, 1):
        problem = re.sub(r"[^a-z0-9]+", "-", section.plan.problem.lower())[:30]
        prefix = f"{number}-{problem}-" if len(sections) > 1 else ""
        verdict = verdict_of(section.comparison) if section.comparison else ""
        chapter = Chapter(section, prefix, verdict, best_picture(section), _runs(section, root))
        with figure_style():
            for part in _parts(section):
                exhibit, files = make_exhibit(part, prefix, section.title)
                chapter.exhibits.append(exhibit)
                exports |= files
        if len(section.runs) > 1 and section.finished:
            exports[f"{prefix}episodes.csv"] = section.episodes.table
        chapters.append(chapter)
    title = sections[0].title if len(sections) == 1 else counted(len(sections), "comparison")
    page = render(
        "comparison.html.jinja", title=title, chapters=chapters, generator=GENERATOR, exports=EXPORTS
    )
    return page, exports


def _parts(section: Section) -> list[Table | figures.Plot]:
    parts: list[Table | figures.Plot | None] = []
    if comparison := section.comparison:
        parts = [
            tables.ranking(section, comparison),
            figures.ranking(comparison),
            tables.pairwise(comparison) if len(comparison.agents) > 1 else None,
            figures.anytime(section, comparison),
            tables.time_limits(section, comparison),
            figures.profile(comparison) if len(comparison.contenders) > 1 else None,
            figures.allocation(section, comparison),
            tables.time_shares(section, comparison),
            learning_curves(section, comparison),
            tables.subsets(comparison),
            tables.instances(section, comparison),
        ]
    parts.append(tables.gaps(section) if section.episodes.gaps else None)
    return [part for part in parts if part]


def make_exhibit(part: Table | figures.Plot, prefix: str, setting: str) -> tuple[Exhibit, dict[str, Content]]:
    stem = prefix + part.name
    exhibit = Exhibit(stem, part.title, part.caption, {})
    contents: dict[str, Content]
    if isinstance(part, Table):
        exhibit.table = part
        contents = {"csv": part.exact, "tex": to_latex(part, setting)}
    else:
        exhibit.svg = to_svg(part.figure)
        contents = {"svg": str(exhibit.svg), "pdf": to_pdf(part.figure)}
    exhibit.files = {kind: f"{stem}.{kind}" for kind in contents}
    return exhibit, {exhibit.files[kind]: content for kind, content in contents.items()}


def verdict_of(comparison: Comparison) -> str:
    mre, (leader, *others) = comparison.errors.mean(axis=1), comparison.contenders
    name, error = comparison.agents[leader], f"{percent_format(mre)(mre[leader])}%"
    if not others:
        return f"{name} has an MRE of {error}."
    level = [comparison.agents[other] for other in others if comparison.corrected[leader, other] > LEVEL]
    opening = f"{name} {'shares' if mre[others[0]] == mre[leader] else 'has'} the lowest MRE, {error}"
    if least_p(len(comparison.pairing.instances), len(comparison.p_values)) > LEVEL:
        return f"{opening}, but this comparison cannot show significance: see the notes."
    only = comparison.agents[others[0]] if len(others) == 1 else ""
    if not level:
        return f"{opening}, and is significantly better than {only or 'every other agent'}."
    if len(level) == len(others):
        rest = only or "any other agent after Holm's correction"
        return f"{opening}, but is not significantly better than {rest}."
    return (
        f"{opening}. It is significantly better than {len(others) - len(level)} of the other {len(others)} "
        f"agents, but not than {some(level, 3)}."
    )


def _runs(section: Section, root: Path) -> list[tuple[str, str, str]]:
    """Folders are named from their common parent, so that a page shows nothing of the user's disk."""
    return [
        (
            printable(folder.relative_to(root)),
            printable(" ".join(f"{name}={value}" for name, value in plan.overrides.items())),
            printable(", ".join(f"{name} {version}" for name, version in plan.versions.items())),
        )
        for folder, plan in section.runs.items()
    ]
