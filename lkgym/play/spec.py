"""An agent, with all that lkgym needs to know of it kept beside it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from lkgym.core.agent import Agent, Fits, Learner
from lkgym.errors import InputError
from lkgym.files.text import reading
from lkgym.play.card import CARD, Card, read_card
from lkgym.usercode.identity import identify


@dataclass(frozen=True)
class Traits:
    """What a class or a function may declare in attributes. `Agent` and `Learner` say what each means."""

    action: str = "select"
    observation_form: str | None = None
    slices: int | None = None
    usual_slices: int | None = None
    sharing: str | None = None
    usual_sharing: str | None = None
    needs_fit: bool = True
    shipped: Path | None = None


# A config may set these too.
REQUESTS = ("action", "observation_form", "slices", "usual_slices", "sharing", "usual_sharing")


@dataclass(frozen=True)
class AgentSpec:
    label: str
    agent: Agent
    code: Any  # the class, function or object that was given
    state: Any = None  # what else identifies it: arguments, or a model's files
    requests: Mapping[str, Any] = field(default_factory=dict)  # traits that its config sets
    recipe: dict[str, Any] = field(default_factory=dict)  # a learner's arguments, and a built-in one's name
    card: Card | None = None
    model: Path | None = None  # the folder that it was loaded from
    role: str = ""  # in a task's score

    @cached_property
    def identity(self) -> str:
        return identify(self.code, self.state)

    @cached_property
    def traits(self) -> Traits:
        """By default a model plays as it was trained to."""
        source = self.agent if isinstance(self.code, type) else self.code
        declared = {trait.name: getattr(source, trait.name, None) for trait in fields(Traits)}
        traits = Traits(**{k: v for k, v in (declared | dict(self.requests)).items() if v is not None})
        if card := self.card:
            return replace(
                traits,
                action=card.action,
                observation_form=card.observation_form,
                usual_slices=card.slices,
                usual_sharing=card.sharing,
            )
        return traits

    @property
    def needs_fit(self) -> bool:
        """Whether it learns offline, and has neither a loaded model nor a reason of its own to go without."""
        return isinstance(self.agent, Fits) and self.model is None and self.traits.needs_fit

    @property
    def learner(self) -> Learner:
        if not isinstance(self.agent, Learner):
            raise InputError(
                f"To be trained, the agent {self.label!r} needs fit(), save(folder) and load(folder)."
            )
        return self.agent

    def copied(self) -> AgentSpec:
        """With an agent that may be changed, as by fitting."""
        agent = copy.deepcopy(self.agent)
        return replace(self, agent=agent, code=type(agent), state=self.identity)

    def loaded(self, folder: Path) -> AgentSpec:
        """A copy that plays the model in this folder."""
        spec = self.copied()
        with reading(folder):
            try:
                spec.learner.load(folder)
            except InputError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError, EOFError, FileNotFoundError) as error:
                raise InputError(f"The model is damaged ({type(error).__name__}: {error}).") from error
            files = sorted(set(folder.rglob("[!.]*")) - {folder / CARD})
            state = spec.state, [file.read_bytes() for file in files if file.is_file()]
        card = read_card(folder) if (folder / CARD).exists() else None
        return replace(spec, state=identify(None, state), card=card, model=folder)
