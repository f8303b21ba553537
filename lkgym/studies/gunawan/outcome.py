"""The study's report: the paper's tables and figures, and a verdict on each of its claims."""

from collections.abc import Sequence

from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.labels import printable
from lkgym.experiment.report.results import Results
from lkgym.experiment.statistics.cautions import counted, some
from lkgym.experiment.statistics.references import OBSERVED
from lkgym.studies.gunawan import claims, tables
from lkgym.studies.gunawan.groups import GroupResults, read_group
from lkgym.studies.gunawan.published import SCREENED
from lkgym.studies.gunawan.stages import groups_of, paper_of
lazy from lkgym.studies.gunawan import figures


def report(results: Results) -> Findings:
    paper = paper_of(results.config)
    groups = [read_group(results, name, paper.methods) for name in groups_of(results.config)]
    tested = [claim for claim in claims.CLAIMS if claim.is_tested(groups)]
    shown = [*tested, claims.CONTROL] if claims.CONTROL.is_tested(groups) else tested
    exhibits = [
        tables.verdicts(shown, groups, pooled=False) if len(groups) > 1 else None,
        tables.controls(groups),
        tables.ranges(paper, groups),
        *map(tables.effects, groups),
        *map(figures.contour, groups),
        figures.selections(max(groups, key=lambda group: group.watched_size)),
        tables.members(groups),
    ]
    return Findings(
        f"Gunawan, Lau and Mısır (2016): {paper.title}",
        _verdicts(tested, groups),
        _facts(results, groups),
        [*claims.control_notes(groups), *(note for group in groups for note in _notes(group))],
        [
            tables.deviations(paper, groups),
            tables.ranks(paper, groups),
            tables.verdicts(shown, groups, pooled=True),
        ],
        [exhibit for exhibit in exhibits if exhibit],
    )


def _verdicts(tested: Sequence[claims.Claim], groups: Sequence[GroupResults]) -> list[str]:
    found = [claims.weigh(claim, [group.test for group in groups]).verdict for claim in tested]
    tally = ", ".join(
        f"{found.count(kind)} {kind}" for kind in (claims.HELD, claims.REVERSED, claims.NOT_SHOWN)
    )
    return [
        f"Of the paper's {len(tested)} comparisons: {tally}.",
        " ".join(f"{claim.text}: {verdict}." for claim, verdict in zip(tested, found, strict=True)),
        *(claims.screening_verdict(group) for group in groups if group.name == SCREENED),
        claims.variety_verdict(groups),
    ]


def _facts(results: Results, groups: Sequence[GroupResults]) -> dict[str, str]:
    config, design = results.config, groups[0].design
    facts = {
        "Scale": config["scale"],
        "Training/test instances": ", ".join(
            f"{group.design.instances}/{len(group.test.pairing.instances)}" for group in groups
        ),
        "Runs": config["seeds"],
        "Budget": design.options.describe_budget(),
        "Clock": design.options.clock,
        "Slices": config["slices"],
        "Sharing": design.options.sharing,
        "Trials, DOE or one tuner": design.options.trials,
        "Trials, ParamILS's portfolio": design.options.trials_of("paramils_portfolio"),
        "Revision": design.revision,
    }
    return {name: str(value) for name, value in facts.items()}


def _notes(group: GroupResults) -> list[str]:
    notes, everything = [], group.paper_all
    if group.missing:
        notes.append(
            f"The figures leave out {counted(group.missing, 'missing episode')}, and every run that one of "
            "them belongs to."
        )
    kinds = zip(everything.pairing.instances, everything.references.kinds, strict=True)
    if unknown := [printable(instance) for instance, kind in kinds if kind == OBSERVED]:
        notes.append(f"No best cost is known for {some(unknown)}, so the best one here stands in.")
    return [f"{group.name}: {note}" for note in (*notes, *group.design.study.notes)]
