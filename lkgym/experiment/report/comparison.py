"""What a comparison of agents has to say."""

from lkgym.experiment.report import figures, seed_tables, tables
from lkgym.experiment.report.cells import estimate_text, percent_format
from lkgym.experiment.report.findings import Exhibit, Findings
from lkgym.experiment.report.handicaps import marked
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.picture import best_picture
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.cautions import some
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import LEVEL, least_p

_FAILURES_SHOWN = _SCORES_SHOWN = 3


def comparison_findings(section: Section) -> Findings:
    """The chapter on one group of comparable runs. No figure is drawn until a page is composed."""
    findings = Findings(section.title, [section.tally()], section.facts(), kind="comparison")
    findings.slug = section.plan.problem
    for gap in section.episodes.gaps[: min(section.failed, _FAILURES_SHOWN)]:
        findings.notes.append(f"Failed: {gap.agent} on {gap.instance}, seed {gap.seed}: {gap.cause}")
    findings.notes += section.notes
    if comparison := section.comparison:
        findings.verdicts.insert(0, verdict_of(comparison))
        findings.brief = tables.brief(section, comparison)
        if comparison.training_seeds:
            findings.brief.insert(1, seed_tables.brief(comparison))
        findings.exhibits += _exhibits(section, comparison)
    if section.episodes.gaps:
        findings.exhibits.append(tables.gaps(section))
    if picture := best_picture(section):
        findings.exhibits.append(picture)
    if len(section.runs) > 1 and section.finished:
        findings.files["episodes.csv"] = section.episodes.table
    for folder, plan in section.runs.items():
        overrides = " ".join(f"{name}={value}" for name, value in plan.overrides.items())
        versions = ", ".join(f"{name} {version}" for name, version in plan.versions.items())
        findings.sources[folder] = printable(overrides), printable(versions)
    return marked(findings, section)


def _exhibits(section: Section, comparison: Comparison) -> list[Exhibit]:
    has_methods, has_pairs = bool(comparison.training_seeds), len(comparison.agents) > 1
    exhibits: list[Exhibit | None] = [
        tables.ranking(section, comparison),
        figures.ranking(comparison),
        seed_tables.aggregates(comparison) if has_methods else None,
        seed_tables.each_seed(comparison) if has_methods else None,
        tables.pairwise(comparison) if has_pairs else None,
        tables.improvement(comparison) if has_methods and has_pairs else None,
        figures.anytime(section, comparison),
        tables.time_limits(section, comparison),
        figures.profile(comparison) if len(comparison.contenders) > 1 else None,
        None if section.is_drawn else figures.allocation(section, comparison),
        None if section.is_drawn else tables.time_shares(section, comparison),
        figures.learning(section, comparison),
        tables.subsets(comparison),
        tables.instances(section, comparison),
        tables.instances(section, comparison.apart, name="zero-references") if comparison.apart else None,
    ]
    return [exhibit for exhibit in exhibits if exhibit]


def verdict_of(comparison: Comparison) -> str:
    return f"{_on_score(comparison)} {_on_mre(comparison)}".lstrip()


def _on_score(comparison: Comparison) -> str:
    """The scores of the first agents in the ranking, other than the two that define them."""
    if not (score := comparison.score) or not score.exists:
        return ""
    scored = comparison.ranking.iloc[comparison.contenders].drop([score.random, score.yardstick])
    scores = [
        f"{row.agent} scores {estimate_text(row, 'score')}" for row in scored[:_SCORES_SHOWN].itertuples()
    ]
    ends = f"0 is random choice and 1 is {comparison.agents[score.yardstick]}"
    return f"{', '.join(scores)}, where {ends}." if scores else ""


def _on_mre(comparison: Comparison) -> str:
    mre, (leader, *others) = comparison.mre, comparison.contenders
    name, error = comparison.agents[leader], f"{percent_format(mre)(mre[leader])}%"
    if not others:
        return f"{name} has an MRE of {error}."
    level = [comparison.agents[other] for other in others if comparison.corrected[leader, other] > LEVEL]
    tied = comparison.places[others[0]] == comparison.places[leader]
    opening = f"{name} {'shares' if tied else 'has'} the lowest MRE, {error}"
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
