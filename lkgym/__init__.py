"""lkgym: a Gymnasium environment for low-knowledge control of solver portfolios."""

from importlib import import_module
from pathlib import Path
from typing import Any

from lkgym.core.errors import InputError, LkgymError, SolverError
from lkgym.env.registration import register, register_built_in

__version__ = "0.1.0"

# In a checkout, agents/, conf/ and instances/ lie beside the package. Installing moves them inside it.
if not (Path(__file__).parent / "agents" / "__init__.py").exists():
    __path__.append(str(Path(__file__).parent.parent))

register_built_in()

# These load on first use, so that `import lkgym` waits for neither numba nor pandas.
_MODULES = {
    "Agent": "core.agent",
    "Categorical": "core.parameters",
    "ControlEnv": "env.control",
    "EvaluationError": "experiment.evaluation",
    "Found": "core.plugin",
    "Instance": "core.instance",
    "Integer": "core.parameters",
    "JobShop": "problems.jsp.instance",
    "Problem": "core.problem",
    "QAP": "problems.qap.instance",
    "Real": "core.parameters",
    "SB3Model": "agents.sb3.own",
    "TSP": "problems.tsp.instance",
    "check_solver": "experiment.solver_check",
    "design_portfolio": "design.pipeline",
    "evaluate": "experiment.evaluation",
    "load": "instances.catalog",
    "save_model": "experiment.models",
    "solve": "experiment.solving",
    "summarise": "experiment.statistics.summary",
    "train_model": "experiment.fitting",
}

__all__ = ["InputError", "LkgymError", "SolverError", "register"]
__all__ += _MODULES


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'lkgym' has no attribute {name!r}")
    return getattr(import_module(f"lkgym.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
