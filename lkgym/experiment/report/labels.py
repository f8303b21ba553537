"""Names for the agents and instances of several runs, each of which means one thing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from lkgym.experiment.report.folders import first_hashes
from lkgym.store.plan import AgentEntry, Plan

# These choose episodes or machines, or they keep whole comparisons apart. None tells two agents apart.
_NOT_THE_AGENTS = {
    *("agents", "instances", "seeds", "shard", "shards", "workers", "output", "resume", "hydra"),
    *("problem", "portfolio", "budget", "clock", "slices", "sharing"),
}


@dataclass
class Contestant:
    """An agent as one label and one identity, in however many runs."""

    entry: AgentEntry
    plans: list[Plan] = field(default_factory=list)
    name: str = ""
    role: str = ""  # in any of its runs

    def own_settings(self) -> str:
        """Where it departs from the environment's slices or sharing."""
        own = [
            f"{name}={getattr(self.entry, name)}"
            for name in ("slices", "sharing")
            if any(getattr(self.entry, name) != getattr(plan, name) for plan in self.plans)
        ]
        return printable(", ".join(own))

    def traits(self) -> dict[str, object]:
        """The overrides that all its runs agree on, with its slices and sharing."""
        shared = {
            name.lstrip("+~"): value
            for name, value in self.plans[0].overrides.items()
            if all(plan.overrides.get(name) == value for plan in self.plans)
        }
        swept = {
            name: value
            for name, value in shared.items()
            if name.replace("/", ".").partition(".")[0] not in _NOT_THE_AGENTS and name != "agent"
        }
        return swept | {"slices": self.entry.slices, "sharing": self.entry.sharing}


def printable(text: object) -> str:
    """Control characters would steer a terminal or spoil an SVG file, so they are spelled out."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def name_contestants(plans: list[Plan]) -> dict[tuple[str, str], Contestant]:
    """By label and identity. Those that share a label are told apart by the values in which they differ."""
    found: dict[tuple[str, str], Contestant] = {}
    first, by_entry = first_hashes(plans), {}
    for plan in plans:
        for entry in plan.agents:
            key = entry.label, first.get(entry.identity, entry.identity)
            by_entry[entry.label, entry.identity] = found.setdefault(key, Contestant(entry))
            found[key].plans.append(plan)
            found[key].role = found[key].role or entry.role
    namesakes = defaultdict(list)
    for contestant in found.values():
        namesakes[contestant.entry.label].append(contestant)
    for label, group in namesakes.items():
        for contestant, marks in zip(group, _differences(group), strict=True):
            # A label may already end in its arguments.
            opening = f"{label[:-1]}, " if label.endswith(")") else f"{label}("
            contestant.name = f"{opening}{', '.join(marks)})" if marks else label
    names = distinct([(each.name, each.entry.identity) for each in found.values()])
    for contestant, name in zip(found.values(), names, strict=True):
        contestant.name = name
    return by_entry


def distinct(labels: list[tuple[str, str]]) -> list[str]:
    """Printable names from pairs of a label and a hash, whose start is added where a label recurs."""
    shown = [(printable(label), printable(code)) for label, code in labels]
    uses = Counter(label for label, _ in shown)
    return [label if uses[label] == 1 else f"{label} [{code[:8]}]" for label, code in shown]


def _differences(group: list[Contestant]) -> list[tuple[str, ...]]:
    traits = [contestant.traits() for contestant in group]
    names = list(dict.fromkeys(name for each in traits for name in each))
    # The agent's own options come first, and a later trait is named only if it tells more.
    names.sort(key=lambda name: (not name.startswith("agent."), name not in ("slices", "sharing")))
    marks: list[tuple[str, ...]] = [()] * len(group)
    for name in names:
        longer = [
            (*mark, f"{name.removeprefix('agent.')}={each[name]}") if name in each else mark
            for mark, each in zip(marks, traits, strict=True)
        ]
        if len(set(longer)) > len(set(marks)):
            marks = longer
    return marks
