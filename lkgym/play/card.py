"""A model folder's card, which says what the learner's own files were trained for."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from math import log
from pathlib import Path
from typing import Any, get_origin

from lkgym.core.instance import Instance
from lkgym.core.parameters import declared
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import KernelProblem, Problem
from lkgym.env.observers import OBSERVERS
from lkgym.env.settings import ResolvedSettings
from lkgym.env.tasks import median_budget
from lkgym.errors import InputError, require_choice
from lkgym.files.versioned import stored
from lkgym.store.plan import PLAN, read_plan
from lkgym.usercode.identity import identify
from lkgym.usercode.sources import is_library, module_of

CARD, CARD_VERSION = "card.json", 2
_PLACE = re.compile(r"(\.\./)*models/\w+")  # where runs and sweeps keep models

Curve = dict[str, dict[str, list[list[float]]]]  # measure -> series -> pairs of episodes and a value


@dataclass(frozen=True)
class Card:
    label: str
    agent_class: str  # only ever compared and shown
    agent: dict[str, Any]  # its arguments, and a built-in agent's name
    problem: str
    revision: str
    portfolio_digest: str
    members: list[str]
    observation: list[str]
    action: str
    slices: int
    sharing: str
    budget: float
    instances: list[str]  # the digests of the training instances
    curve: Curve = field(default_factory=dict)
    knows_code: bool = True  # false in version 1, whose hashes of a user's code cannot be made again
    parameters: list[str] = field(default_factory=list)  # what its actions set, with action=parameters
    observation_form: str = "plain"
    conditions: str = ""  # a hash of its training's reward, clock and any range of budgets
    members_alike: bool = False  # then it plays any number of them

    @classmethod
    def of(
        cls,
        label: str,
        agent: object,
        recipe: dict[str, Any],
        problem: Problem,
        settings: ResolvedSettings,
        instances: Sequence[Instance],
    ) -> Card:
        return cls(
            label=label,
            agent_class=class_name(type(agent)),
            agent=recipe,
            problem=problem.name,
            revision=revision(problem),
            portfolio_digest=settings.portfolio.digest,
            members=list(settings.portfolio.names),
            observation=list(OBSERVERS[settings.observation].names(settings.portfolio.names)),
            action=settings.action,
            slices=settings.slices,
            sharing=settings.sharing,
            budget=median_budget(settings.budget),
            instances=[instance.digest for instance in instances],
            parameters=_scales(settings.portfolio) if settings.action == "parameters" else [],
            observation_form=settings.observation,
            conditions=identify(None, (settings.reward, settings.clock, settings.budget)),
            members_alike=getattr(agent, "treats_members_alike", False) is True,
        )

    def text(self) -> str:
        return json.dumps({"version": CARD_VERSION, **asdict(self)}, default=str) + "\n"

    def require_usable(self, label: str, portfolio: Portfolio) -> None:
        """A model plays any task whose spaces it fits."""
        observer = OBSERVERS[require_choice("observation", self.observation_form, OBSERVERS)]
        names = list(observer.names(self.members))
        if len(self.members) != len(portfolio.names) and not self.members_alike:
            cause = f"with the members {', '.join(self.members)}, not {', '.join(portfolio.names)}"
            cause += ", and their number must be the same"
        elif self.observation != names:
            differing = ", ".join(sorted(set(self.observation) ^ set(names))[:5]) or "their order"
            cause = f"on another observation layout (the fields differ in: {differing})"
        elif self.parameters and len(self.parameters) != len(_scales(portfolio)):
            cause = f"to set {', '.join(self.parameters)}, not {', '.join(_scales(portfolio))}"
        else:
            return
        raise InputError(f"The model {label!r} was trained {cause}.")

    def is_for(self, portfolio: Portfolio) -> bool:
        if self.knows_code or not portfolio.has_plugins:
            return self.portfolio_digest == portfolio.digest
        return self.members == list(portfolio.names)

    def caveat(self, problem: str, revision: str, portfolio: Portfolio) -> str:
        """How the task differs from the one that it was trained on, if it does."""
        if self.problem != problem:
            return f"transferred from the problem {self.problem}"
        compared = slice(None if self.knows_code else 1)  # the parts of a revision
        causes = []
        if self.revision.split("+")[compared] != revision.split("+")[compared]:
            causes.append(f"on solver revision {self.revision}")
        if self.members != list(portfolio.names):
            causes.append("with other members")
        elif not self.is_for(portfolio):
            causes.append("with other member parameters")
        if self.parameters and self.parameters != _scales(portfolio):
            causes.append("to set other parameters")
        return f"trained {' and '.join(causes)}" if causes else ""


def _scales(portfolio: Portfolio) -> list[str]:
    """The live parameters, each with what its positions from 0 to 1 stand for."""
    first = portfolio.members[0]
    return [declared(name, first.space[name]) for name in first.live if name in first.space]


def is_built_in(problem: Problem) -> bool:
    return is_library(module_of(problem)) and isinstance(problem, KernelProblem)


def revision(problem: Problem) -> str:
    """The solver revision. A user's problem has none to trust, so its code and settings stand in."""
    return str(problem.revision) + ("" if is_built_in(problem) else f"+{identify(problem)[:8]}")


def class_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def read_card(folder: Path) -> Card:
    upgrades = {1: lambda old: old | {"knows_code": False}}
    with stored(folder / CARD, CARD_VERSION, "the card of a model", upgrades) as document:
        card = Card(**document)
        for each in fields(Card):
            kind: Any = int | float if each.type is float else get_origin(each.type) or each.type
            value = getattr(card, each.name)
            if not isinstance(value, kind) or (kind is list and not all(isinstance(x, str) for x in value)):
                raise TypeError(f"its {each.name} is damaged")
        return card


def find_model(path: str | os.PathLike[str]) -> Path:
    """The model folder itself, or the one model of a run."""
    folder = Path(path).expanduser()
    if folder.suffix == ".zip" and not folder.is_dir():
        raise InputError(
            f"lkgym does not open {folder}, since Stable-Baselines3 unpickles such a file. If you trust it, "
            "load it yourself, as with PPO.load, and give that model as the agent."
        )
    if not folder.is_dir():
        raise InputError(f"There is no model at {folder}: it is not a folder.")
    if (folder / CARD).is_file():
        return folder
    # A sweep's job keeps its model in the sweep's folder, and says where.
    entries = read_plan(folder).agents if (folder / PLAN).is_file() else []
    found = sorted({model for entry in entries if (model := model_at(folder, entry.model))})
    found = found or sorted(card.parent for card in folder.glob(f"models/[!.]*/{CARD}"))
    if not found:
        raise InputError(f"There is no model in {folder}: neither it nor a model of its run has a {CARD}.")
    if len(found) > 1:
        listed = ", ".join(f"{one} ({read_card(one).label})" for one in found[:10])
        raise InputError(f"{folder} holds {len(found)} models. Name one of them: {listed}.")
    return found[0]


def model_at(run: Path, place: str | None) -> Path | None:
    """The model that a run's plan names. A plan may come from anyone, so not any folder will do."""
    return run / place if place and _PLACE.fullmatch(place) else None


def model_label(path: str | os.PathLike[str]) -> str:
    """The agent's label at the time, and the run or folder that it comes from: `ppo@first`."""
    place = Path(path).expanduser().resolve()
    place = place.parent.parent if place.parent.name == "models" else place
    name = f"{place.parent.name}/{place.name}" if place.name.isdigit() else place.name  # a sweep's job
    return f"{read_card(find_model(path)).label}@{name}"


def shipped_model(home: Path, problem: str, portfolio: Portfolio, budget: float) -> Path | None:
    """The model in `home` for this portfolio. Of several, the one trained nearest to this budget."""
    cards = {file.parent: read_card(file.parent) for file in home.glob(f"*/{CARD}")}
    suitable = [path for path, card in cards.items() if card.problem == problem and card.is_for(portfolio)]
    return min(sorted(suitable), key=lambda path: abs(log(cards[path].budget / budget)), default=None)
