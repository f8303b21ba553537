"""The study's chapter of a report."""

from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.handicaps import marked
from lkgym.experiment.report.results import Results
from lkgym.studies.carchrae_beck import claims, tables
from lkgym.studies.carchrae_beck.methods import all_methods, pure_methods
from lkgym.studies.carchrae_beck.stages import LEARNING, PER_KIND, TEST


def report(results: Results) -> Findings:
    first, second = results.section(LEARNING), results.section(TEST)
    learning = pure_methods(first, results.records(LEARNING))
    test, looks = all_methods(second, results.records(TEST), learning)
    judged, ratios = claims.judge(learning, test), tables.ratios(test)
    notes = [
        "The published figures are from 1,200 s of other code and hardware, with 10 seeds, on the authors' "
        "own job shops. Errors are against the best cost of any run here, so compare orders and marks.",
        *(note for note in second.notes if note.startswith("Handicap") or "overran the budget" in note),
        *(
            f"Of each kind of {stage} instance it takes at most the first {most}. study.{key}=null takes all."
            for stage, key in PER_KIND.items()
            if (most := results.config["study"].get(key))
        ),
        *results.gaps(first, second),
        *([] if len(test.subsets) >= 9 else ["With fewer than 9 instances, no test can reach p ≤ 0.005."]),
    ]
    facts = second.facts() | {
        "Instances": f"{len(learning.subsets)} to learn on, {len(test.subsets)} to test on"
    }
    findings = Findings(
        f"Carchrae and Beck (2005): {second.title}",
        [claims.summary(judged), claims.main_ratio(ratios.exact), claims.beyond_pure(test)],
        facts,
        notes,
        [
            tables.table_1(learning),
            tables.table_2(test),
            tables.table_3(test),
            tables.table_4(test),
            ratios,
            claims.table(judged),
        ],
        [tables.prediction_times(looks, len(test.pure))],
    )
    return marked(findings, second)
