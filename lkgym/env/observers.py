"""The forms of the observation, by name."""

from typing import Any

from gymnasium import spaces

from lkgym.env.centred import CentredObserver, CompactObserver
from lkgym.env.observation import Observer, PlainObserver

OBSERVERS: dict[str, type[Observer]] = {
    form.name: form for form in (PlainObserver, CentredObserver, CompactObserver)
}


def centred_form(sharing: str) -> str:
    """The one that suits a sharing mode."""
    return CompactObserver.name if sharing == "search" else CentredObserver.name


def form_of(space: spaces.Space[Any], members: int) -> type[Observer] | None:
    """The form that has the shape of this space with so many members. No two have the same."""
    names = [""] * members
    return next((form for form in OBSERVERS.values() if space.shape == (len(form.names(names)),)), None)
