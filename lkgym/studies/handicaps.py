"""Showing a handicap on every part of a study's chapter, since a table or figure may be quoted alone."""

from lkgym.experiment.report.cells import Table
from lkgym.experiment.report.findings import Exhibit, Findings
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.section import Section


def marked(findings: Findings, section: Section) -> Findings:
    """With the section's speeds, if any, in each title and CSV file."""
    if not (speeds := "; ".join(one.speeds for one in section.plan.portfolios.values() if one.speeds)):
        return findings
    suffix = printable(f" (at speeds {speeds})")

    def mark[Part: Exhibit](part: Part) -> Part:
        if not isinstance(part, Table):
            return part._replace(title=part.title + suffix)
        part.title, part.exact = part.title + suffix, part.exact.assign(speeds=speeds)
        return part

    findings.tables, findings.exhibits = list(map(mark, findings.tables)), list(map(mark, findings.exhibits))
    return findings
