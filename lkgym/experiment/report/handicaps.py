"""Showing a handicap on every part of a chapter, since a table or figure may be quoted alone."""

from lkgym.experiment.report.cells import Table
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.section import Section


def marked(findings: Findings, section: Section) -> Findings:
    """With the section's speeds, if any, in each title and CSV file."""
    if not (speeds := "; ".join(one.speeds for one in section.plan.portfolios.values() if one.speeds)):
        return findings
    suffix = printable(f" (at speeds {speeds})")
    for table in *findings.tables, *findings.exhibits:
        if isinstance(table, Table):
            table.title, table.exact = table.title + suffix, table.exact.assign(speeds=speeds)
    findings.exhibits = [
        part if isinstance(part, Table) else part._replace(title=part.title + suffix)
        for part in findings.exhibits
    ]
    return findings
