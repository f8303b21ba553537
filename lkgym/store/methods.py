"""Names for methods. A method is the agents that differ only in their training seed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Protocol

_SEED = re.compile(r"\(seed=\d+\)|, seed=\d+(?=[,)])|(?<=\()seed=\d+, ")  # among a label's arguments
_TAILS = (r"@.*", r"[-_ /]*(seed)?[-_ =]*\d+$")  # a saved model's folder, and the number in a user's label


class Trained(Protocol):
    method: str
    training_seed: int | None


def method_names(agents: Mapping[str, Trained]) -> dict[str, str]:
    """For the label of each agent that has a training seed, a name that only its method has."""
    groups = defaultdict(list)
    for label, agent in agents.items():
        if agent.method:
            groups[agent.method].append(label)

    def repeats_a_seed(labels: list[str]) -> bool:
        return len({agents[label].training_seed for label in labels}) < len(labels)

    methods = []
    for labels in groups.values():
        # A model may play under two labels, and must not count twice. Then the labels decide.
        parts = defaultdict(list)
        for label in labels:
            parts[_SEED.sub("", label)].append(label)
        candidates = parts.values() if repeats_a_seed(labels) else [labels]
        methods += [(_shared_name(part), part) for part in candidates if not repeats_a_seed(part)]
    uses = Counter(name for name, _ in methods)
    pooled = Counter(name for name, labels in methods if len(labels) > 1)
    names: dict[str, str] = {}
    for name, labels in methods:
        is_plain = uses[name] == 1 or (len(labels) > 1 and pooled[name] == 1)
        names |= dict.fromkeys(labels, name if is_plain else f"{name} [{agents[labels[0]].method[:8]}]")
    return names


def _shared_name(labels: list[str]) -> str:
    stems = {_SEED.sub("", label) for label in labels}
    for tail in _TAILS:
        if len(stems) > 1:
            stems = {re.sub(tail, "", stem) for stem in stems}
    return stems.pop() if len(stems) == 1 and all(stems) else "+".join(sorted(labels))
