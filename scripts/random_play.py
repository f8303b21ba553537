"""Store what random play reaches on the suite's training instances, for the normalised reward.

    python scripts/random_play.py jsp qap tsp

Run it again after a change of solver revision, or of a task's settings.
"""

import pandas as pd
from joblib import Parallel, delayed
from measuring import command_line

from lkgym.catalog.problems import get_problem
from lkgym.env.control import SuiteEnv
from lkgym.env.normalising import STORED_EPISODES
from lkgym.env.suite import task_names
from lkgym.files.writing import replace_file

given = command_line(__doc__, folder=False).parse_args()
for problem in map(get_problem, given.problems):
    envs = [env for env in map(SuiteEnv, task_names()) if env.problem is problem]
    pairs = [(env.normaliser(), instance) for env in envs for instance in env.instances]
    figures = Parallel(given.workers or -1)(
        delayed(one.measure)(each, STORED_EPISODES) for one, each in pairs
    )
    rows = [
        (one.key, each.digest, found.mean, found.deviation)
        for (one, each), found in zip(pairs, figures, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["settings", "digest", "mean", "deviation"])
    collection = problem.collection()
    assert collection.tables
    replace_file(collection.tables / collection.random_play, table.to_csv(index=False, lineterminator="\n"))
