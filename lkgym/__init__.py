"""lkgym: a Gymnasium environment for low-knowledge control of solver portfolios."""

from pathlib import Path

from lkgym.env.registration import register, register_built_in
from lkgym.errors import InputError, LkgymError, SolverError
from lkgym.version import __version__ as __version__
lazy from lkgym.core.agent import Agent
lazy from lkgym.core.instance import Instance
lazy from lkgym.core.parameters import Categorical, Integer, Real
lazy from lkgym.core.plugin import Found
lazy from lkgym.core.problem import Problem
lazy from lkgym.design.pipeline import design_portfolio
lazy from lkgym.env.control import ControlEnv
lazy from lkgym.env.wrappers import CentredObservation, NormalisedReward
lazy from lkgym.experiment.evaluation import evaluate
lazy from lkgym.experiment.outcome import EvaluationError
lazy from lkgym.experiment.statistics.summary import summarise
lazy from lkgym.instances.catalog import load

# `import lkgym` waits for neither numba nor pandas.
lazy from lkgym.play.sb3_model import SB3Model
lazy from lkgym.problems.jsp.instance import JobShop
lazy from lkgym.problems.qap.instance import QAP
lazy from lkgym.problems.tsp.instance import TSP
lazy from lkgym.solving.check import check_solver
lazy from lkgym.solving.search import solve
lazy from lkgym.training.datasets import record_dataset
lazy from lkgym.training.models import save_model, train_model

# In a checkout, agents/, conf/ and instances/ lie beside the package. Installing moves them inside it.
if not (Path(__file__).parent / "agents" / "__init__.py").exists():
    __path__.append(str(Path(__file__).parent.parent))

register_built_in()

__all__ = [
    "QAP",
    "TSP",
    "Agent",
    "Categorical",
    "CentredObservation",
    "ControlEnv",
    "EvaluationError",
    "Found",
    "InputError",
    "Instance",
    "Integer",
    "JobShop",
    "LkgymError",
    "NormalisedReward",
    "Problem",
    "Real",
    "SB3Model",
    "SolverError",
    "check_solver",
    "design_portfolio",
    "evaluate",
    "load",
    "record_dataset",
    "register",
    "save_model",
    "solve",
    "summarise",
    "train_model",
]
