"""The page and its exported files, from any chapters."""

import os
import re
from pathlib import Path

import jinja2
import pandas as pd

from lkgym.experiment.report.cells import Table, words
from lkgym.experiment.report.destination import EXPORTS
from lkgym.experiment.report.findings import Exhibit, Findings, Plot
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.latex import to_latex
from lkgym.experiment.report.page import render
from lkgym.experiment.statistics.cautions import counted
from lkgym.version import __version__

type Content = str | bytes | pd.DataFrame


def compose(chapters: list[Findings]) -> tuple[str, dict[str, Content]]:
    """The page, and the files that go beside it by name."""
    exports: dict[str, Content] = {}
    composed = []
    for number, findings in enumerate(chapters, 1):
        slug = re.sub(r"[^a-z0-9]+", "-", findings.slug.lower())[:30]
        prefix = "" if len(chapters) == 1 else f"{number}-{slug}-" if slug else f"{number}-"
        exhibits = [(each, _forms(each, findings.title)) for each in (*findings.tables, *findings.exhibits)]
        for exhibit, forms in exhibits:
            exports |= {f"{prefix}{exhibit.name}.{suffix}": content for suffix, content in forms.items()}
        exports |= {prefix + name: content for name, content in findings.files.items()}
        if findings.sources:
            exhibits.append((_sources(findings, chapters), {}))
        composed.append((findings, prefix, exhibits))
    kinds = {findings.kind for findings in chapters}
    title = counted(len(chapters), chapters[0].kind if len(kinds) == 1 else "chapter")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.jinja").render(
        title=title if len(chapters) > 1 else chapters[0].title,
        chapters=composed,
        kinds=kinds,
        exports=EXPORTS,
        version=__version__,
    )
    return page, exports


def _forms(exhibit: Exhibit, setting: str) -> dict[str, Content]:
    """Its files, by suffix."""
    if isinstance(exhibit, Table):
        return {"csv": exhibit.exact, "tex": to_latex(exhibit, setting)}
    if isinstance(exhibit, Plot):
        svg, pdf = render(exhibit.draw)
        return {"svg": svg, "pdf": pdf}
    return {}


def _sources(findings: Findings, chapters: list[Findings]) -> Table:
    """Folders are named from their common parent, so that a page shows nothing of the user's disk."""
    root = os.path.commonpath([folder.parent for chapter in chapters for folder in chapter.sources])
    rows = [
        [words(text, "long") for text in (printable(folder.relative_to(root)), *about)]
        for folder, about in findings.sources.items()
    ]
    header, summary = ["Folder", "Overrides", "Versions"], f"Run folders: {len(rows):,}."
    return Table("sources", "Sources", "", header, rows, dense=True, folded=summary)
