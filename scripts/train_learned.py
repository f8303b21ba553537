"""Train the network that `agent=learned` ships for a problem's default portfolio.

    python scripts/train_learned.py jsp qap tsp

It trains on `train` and on generated instances of other sizes and kinds. At the default budget a small
instance stands for a long run, and a large one for a short run. A stopped run goes on where it was.
"""

import shutil
from pathlib import Path

from measuring import command_line

import lkgym
from lkgym.agents.learned import EPISODES, SHIPPED
from lkgym.catalog.problems import get_problem

if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--episodes", type=int, default=EPISODES)
    parser.set_defaults(folder=Path("runs/learned"))
    given = parser.parse_args()
    for name in given.problems:
        collection, shapes = get_problem(name).collection(), get_problem(name).benchmarks().training
        others = [collection.make(f"{name}-learned-{i:03}", shape) for i, shape in enumerate(shapes)]
        agent, folder = {"name": "learned", "episodes": given.episodes}, given.folder / name
        model = lkgym.train_model(agent, name, folder, instances=["train", *others], workers=given.workers)
        shutil.copytree(model, SHIPPED / name, dirs_exist_ok=True)
        shutil.rmtree(model)
