"""Train the network that `agent=learned` ships for a problem's default portfolio.

    python scripts/train_learned.py jsp qap tsp

It trains on `train` and on generated instances of other sizes and kinds. At the default budget a small
instance stands for a long run, and a large one for a short run. A stopped run goes on where it was.
"""

import argparse
import shutil
from pathlib import Path
from typing import Any

from lkgym.agents.learned import SHIPPED
from lkgym.instances import jsp, qap, tsp
from lkgym.training.fitting import train_model

SHOPS = (15, 15), (20, 10), (20, 15), (15, 20), (30, 15), (30, 20), (50, 15), (40, 30)
OTHERS: dict[str, tuple[Any, list[tuple[Any, ...]]]] = {
    "jsp": (jsp.generate, [(kind, *shape) for shape in SHOPS for kind in ("rand", "flow")]),
    "qap": (
        qap.generate,
        [(kind, n) for n in (30, 40, 130, 160) for kind in ("uniform", "grid", "sparse")]
        + [("clustered", n) for n in (40, 50, 60, 80, 100, 120, 150)]
        + [("asymmetric", n) for n in (40, 60, 90)],
    ),
    "tsp": (
        tsp.generate,
        [(kind, n) for n in (500, 700, 900, 12_000, 20_000) for kind in ("uniform", "clustered", "drilling")],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problems", nargs="+", choices=list(OTHERS))
    parser.add_argument("--episodes", type=int, default=2400)
    parser.add_argument("--workers", type=int)
    parser.add_argument("--folder", type=Path, default=Path("runs/learned"), help="for the work under way")
    arguments = parser.parse_args()
    for problem in arguments.problems:
        generate, recipes = OTHERS[problem]
        others = [generate(f"{problem}-learned-{i:03}", *recipe) for i, recipe in enumerate(recipes)]
        agent = {"name": "learned", "episodes": arguments.episodes}
        model = train_model(
            agent,
            problem,
            arguments.folder / problem,
            instances=["train", *others],
            workers=arguments.workers,
        )
        shutil.copytree(model, SHIPPED / problem, dirs_exist_ok=True)
        shutil.rmtree(model)


if __name__ == "__main__":
    main()
