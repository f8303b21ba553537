"""Giving a problem a name and a Gymnasium id."""

import gymnasium

from lkgym.catalog.problems import ProblemSpec, add_problem, get_problem
from lkgym.env.suite import add_tasks

BUILT_IN = {
    "jsp": ("lkgym/JobShop-v0", "lkgym.problems.jsp.problem:JobShopProblem"),
    "qap": ("lkgym/QAP-v0", "lkgym.problems.qap.problem:QAPProblem"),
    "tsp": ("lkgym/TSP-v0", "lkgym.problems.tsp.problem:TSPProblem"),
}


def register(problem: ProblemSpec, env_id: str | None = None) -> str:
    """Make a problem known to `gym.make`, `evaluate`, `load` and `solve`. Returns its Gymnasium id.

    Args:
        problem: A problem, its class or the dotted path of that.
        env_id: The id; by default `lkgym/<name>-v0`.
    """
    problem = get_problem(problem)
    env_id = env_id or f"lkgym/{problem.name}-v0"
    add_problem(problem.name, problem, env_id)
    # The problem itself goes into the spec, so that spawned workers need not register it again.
    _register(env_id, "ControlEnv", problem=problem)
    return env_id


def register_built_in() -> None:
    for name, (env_id, path) in BUILT_IN.items():
        add_problem(name, path, env_id)
        _register(env_id, "ControlEnv", problem=name)
        for task, task_id in add_tasks(name, env_id).items():
            _register(task_id, "SuiteEnv", task=task)


def _register(env_id: str, kind: str, **arguments: object) -> None:
    vector = "lkgym.training.vector:ControlVectorEnv"
    gymnasium.register(env_id, f"lkgym.env.control:{kind}", kwargs=arguments, vector_entry_point=vector)
