"""A model folder: a learner's own files, and a card that says what they were trained for."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from math import log
from pathlib import Path
from typing import Any, get_origin

from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import KernelProblem, Problem
from lkgym.env.observation import observation_names
from lkgym.env.settings import Settings
from lkgym.errors import InputError
from lkgym.files.text import reading
from lkgym.files.versioned import stored
from lkgym.hashing import digest
from lkgym.usercode.identity import fingerprint, is_library

CARD, CARD_VERSION = "card.json", 1
_PLACE = re.compile(r"(\.\./)*models/\w+")  # where runs and sweeps keep models

Curve = dict[str, dict[str, list[list[float]]]]  # measure -> series -> pairs of episodes and a value


@dataclass(frozen=True)
class Card:
    label: str
    agent_class: str  # only ever compared and shown
    agent: dict[str, Any]  # a built-in agent's name and arguments; empty for a user's class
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

    def __deepcopy__(self, memo: Any) -> Card:
        return self

    def require_usable(self, label: str, problem: str, portfolio: Portfolio) -> None:
        names = list(observation_names(portfolio.names))
        if self.problem != problem:
            cause = f"for the problem {self.problem}, not {problem}"
        elif self.members != list(portfolio.names):
            cause = f"with the members {', '.join(self.members)}, not {', '.join(portfolio.names)}"
        elif self.observation != names:
            differing = ", ".join(sorted(set(self.observation) ^ set(names))[:5]) or "their order"
            cause = f"on another observation layout (the fields differ in: {differing})"
        else:
            return
        raise InputError(f"The model {label!r} was trained {cause}.")

    def caveat(self, revision: str, portfolio: Portfolio) -> str:
        """How the members differ from those that it was trained with, if they do."""
        causes = {
            f"on solver revision {self.revision}": self.revision != revision,
            "with other member parameters": self.portfolio_digest != portfolio.digest,
        }
        found = " and ".join(cause for cause, applies in causes.items() if applies)
        return found and f"trained {found}"


def revision(problem: Problem) -> str:
    """The solver revision. A user's problem has none to trust, so its source stands in."""
    if is_library(type(problem).__module__) and isinstance(problem, KernelProblem):
        return str(problem.revision)
    settings = {name: value for name, value in vars(problem).items() if name != "weights"}
    return f"{problem.revision}+{fingerprint((type(problem), settings))[:8]}"


def make_card(
    label: str,
    agent: Any,
    recipe: dict[str, Any],
    problem: Problem,
    settings: Settings,
    instances: Sequence[Instance],
    curve: Curve,
) -> Card:
    return Card(
        label=label,
        agent_class=class_name(agent),
        agent=recipe,
        problem=problem.name,
        revision=revision(problem),
        portfolio_digest=settings.portfolio.digest,
        members=list(settings.portfolio.names),
        observation=list(observation_names(settings.portfolio.names)),
        action=settings.action,
        slices=settings.slices,
        sharing=settings.sharing,
        budget=settings.budget,
        instances=[instance.digest for instance in instances],
        curve=curve,
    )


def card_text(card: Card) -> str:
    return json.dumps({"version": CARD_VERSION, **asdict(card)}, default=str) + "\n"


def read_card(folder: Path) -> Card:
    with stored(folder / CARD, CARD_VERSION, "the card of a model") as document:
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
    found = _models_of_run(folder) or sorted(card.parent for card in folder.glob(f"models/[!.]*/{CARD}"))
    if not found:
        raise InputError(f"There is no model in {folder}: neither it nor a model of its run has a {CARD}.")
    if len(found) > 1:
        listed = ", ".join(f"{one} ({read_card(one).label})" for one in found[:10])
        raise InputError(f"{folder} holds {len(found)} models. Name one of them: {listed}.")
    return found[0]


def _models_of_run(folder: Path) -> list[Path]:
    """A sweep's job keeps its model in the sweep's folder, and says where."""
    try:
        entries = json.loads((folder / "run.json").read_bytes())["agents"]
        places = {entry.get("model") or "" for entry in entries}
        return sorted(folder / place for place in places if _PLACE.fullmatch(place))
    except OSError, ValueError, TypeError, KeyError, AttributeError:
        return []


def model_label(path: str | os.PathLike[str]) -> str:
    """The agent's label at the time, and the run or folder that it comes from: `ppo@first`."""
    place = Path(path).expanduser().resolve()
    place = place.parent.parent if place.parent.name == "models" else place
    name = f"{place.parent.name}/{place.name}" if place.name.isdigit() else place.name  # a sweep's job
    return f"{read_card(find_model(path)).label}@{name}"


def shipped_model(home: Path, problem: str, portfolio: Portfolio, budget: float) -> Path | None:
    """The model in `home` for this portfolio. Of several, the one trained nearest to this budget."""
    cards, wanted = {file.parent: read_card(file.parent) for file in home.glob(f"*/{CARD}")}, portfolio.digest
    distances = [
        (abs(log(card.budget / budget)), folder)
        for folder, card in cards.items()
        if (card.problem, card.portfolio_digest) == (problem, wanted)
    ]
    return min(distances)[1] if distances else None


def load_model(agent: Any, folder: Path, agent_id: str) -> None:
    """Load a learner's files. Its identity then covers them, and it plays as it was trained to by default."""
    card = read_card(folder) if (folder / CARD).exists() else None  # the first runs wrote none
    if card:
        own = {"action": card.action, "usual_slices": card.slices, "usual_sharing": card.sharing}
        vars(agent).update(own)
    with reading(folder):
        try:
            agent.load(folder)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, EOFError, FileNotFoundError) as error:
            raise InputError(f"The model is damaged ({type(error).__name__}: {error}).") from error
        files = [file for file in sorted(folder.rglob("[!.]*")) if file.is_file() and file != folder / CARD]
        agent.built_from = digest(agent_id, [file.read_bytes().hex() for file in files])
    agent.model_card, agent.model_folder = card, folder


def card_of(agent: Any) -> Card | None:
    return getattr(agent, "model_card", None)


def needs_fit(agent: Any) -> bool:
    """Whether it learns offline, and has neither a loaded model nor a reason of its own to go without."""
    return hasattr(agent, "fit") and getattr(agent, "needs_fit", True) and not hasattr(agent, "model_folder")


def class_name(agent: Any) -> str:
    return f"{type(agent).__module__}.{type(agent).__qualname__}"


def built_in_recipe(card: Card, folder: Path, built_in: Mapping[str, Any]) -> dict[str, Any]:
    """What rebuilds the card's agent. A file may name no code of its own choosing."""
    name = card.agent.get("name")
    if not isinstance(name, str) or name not in built_in or {"_target_", "model"} & card.agent.keys():
        raise InputError(
            f"The model in {folder} is not of a built-in agent, and loading runs no code that a file names. "
            f"Name its class, {card.agent_class!r}, yourself, with model={folder}."
        )
    return card.agent
