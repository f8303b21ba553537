"""Tables 1 to 4 of Carchrae and Beck (2005), and a verdict on each of the paper's claims."""

from dataclasses import replace

from lkgym.catalog.problems import get_problem
from lkgym.core.portfolio import Portfolio
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.results import Results
from lkgym.play.parsing import ALL_SINGLES
from lkgym.studies.carchrae_beck import claims, tables
from lkgym.studies.carchrae_beck.methods import SWITCHING, all_methods, pure_methods
from lkgym.studies.job import StudyJob, listed

LEARNING, TEST = "learning", "test"


def run(job: StudyJob) -> None:
    experiment = job.experiment(None)
    portfolio = experiment.settings.resolved(get_problem(experiment.problem)).portfolio
    portfolio = with_leap(portfolio, job.own_keys("leap")["leap"])
    job.require_control()
    own = [spec for spec in listed(job.config["agents"]) if spec not in SWITCHING]
    job.play(TEST, [ALL_SINGLES, *SWITCHING, *own], portfolio=portfolio)
    job.play(LEARNING, ALL_SINGLES, portfolio=portfolio, instances=experiment.train_instances)


def with_leap(portfolio: Portfolio, leap: float | None) -> Portfolio:
    if leap is None or not any("leap" in recipe.space for recipe in portfolio.members):
        return portfolio
    members = tuple(
        replace(recipe, parameters={**recipe.parameters, "leap": leap}) if "leap" in recipe.space else recipe
        for recipe in portfolio.members
    )
    return replace(portfolio, members=members, name=f"{portfolio.name} with leap {leap:g}")


def report(results: Results) -> Findings:
    first, second = results.section(LEARNING), results.section(TEST)
    learning = pure_methods(first, results.records(LEARNING))
    test, looks = all_methods(second, results.records(TEST), learning)
    judged = claims.judge(learning, test)
    notes = [
        "The published figures are from 1,200 s of other code and hardware, with 10 seeds, on the authors' "
        "own job shops. Errors are against the best cost of any run here, so compare orders and marks.",
        *results.gaps(first, second),
        *([] if len(test.subsets) >= 9 else ["With fewer than 9 instances, no test can reach p ≤ 0.005."]),
    ]
    facts = second.facts() | {
        "Instances": f"{len(learning.subsets)} to learn on, {len(test.subsets)} to test on"
    }
    return Findings(
        f"Carchrae and Beck (2005): {second.title}",
        [claims.summary(judged), claims.beyond_pure(test)],
        facts,
        notes,
        [
            tables.table_1(learning),
            tables.table_2(test),
            tables.table_3(test),
            tables.table_4(test),
            claims.table(judged),
        ],
        [tables.prediction_times(looks, len(test.pure))],
    )
