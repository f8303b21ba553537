"""Draw the manual's learning curves, docs/steer.png and docs/wide.png, from benchmark_learning.py's folder.

python scripts/draw_curves.py [runs/learning]
"""

import json
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from lkgym.env.suite import FAMILIES, task_names
from lkgym.learning.sb3.training import RETURN
from lkgym.play.card import read_card

folder = Path(sys.argv[1] if sys.argv[1:] else "runs/learning")
for name, family in FAMILIES.items():
    tasks = [task for task in task_names() if task.endswith(name)]
    figure = Figure((3 * len(tasks), 2.8), layout="constrained")
    for axes, task in zip(figure.subplots(1, len(tasks), sharey=True), tasks, strict=True):
        episodes, returns = np.transpose(
            read_card(folder / task / "ppo").curve[RETURN]["training, exploring"]
        )
        axes.plot(episodes * family.slices / 1000, returns, label="agent=ppo")
        if (log := folder / task / "stock-ppo.json").exists():
            parts = np.array_split(json.loads(log.read_text())["returns"], 16)
            steps = np.cumsum([len(part) for part in parts]) * family.slices
            axes.plot(steps / 1000, [part.mean() for part in parts], "--", label="stock PPO")
        axes.axhline(0, color="grey", lw=0.8, ls=":", label="random play")
        axes.set(title=task, xlabel="Thousands of steps")
    figure.axes[0].set_ylabel("Mean return")
    figure.axes[-1].legend(frameon=False)
    figure.savefig(Path(__file__).parent.parent / "docs" / f"{name.lower()}.png", dpi=100)
