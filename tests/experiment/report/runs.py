"""Run folders with costs of the test's choosing."""

from dataclasses import replace
from itertools import product

from lkgym.core.record import Record
from lkgym.hashing import digest
from lkgym.store.episodes import append_episode
from lkgym.store.plan import AgentEntry, Plan, PortfolioEntry, Task, write_plan


def entry(label, version=0, slices=32, sharing="best", member=None):
    return AgentEntry(
        label, "id", digest(version, slices, sharing, member), "select", slices, sharing, member
    )


def write_run(folder, agents, cost=None, change=None, instances=3, seeds=2, **settings):
    """`cost(agent, instance, seed)` takes places in the plan, as may `budget(instance, seed)`.

    `change` alters or drops a record.
    """
    entries = [entry(agent, agent) if isinstance(agent, str) else agent for agent in agents]
    labels = [f"toy{place}" for place in range(instances)] if isinstance(instances, int) else instances
    given = {"portfolio": "default", "portfolio_digest": "abcdef", "members": ["hot", "cold"], "budget": 1.0}
    name, portfolio, members, budget = (settings.pop(key, usual) for key, usual in given.items())
    digests, names = {digest(label): label for label in labels}, [agent.label for agent in entries]
    tasks = [Task(instance, portfolio, budget, names, list(range(seeds))) for instance in digests]
    if callable(budget):
        runs = product(enumerate(digests), range(seeds))
        tasks = [Task(instance, portfolio, budget(i, seed), names, [seed]) for (i, instance), seed in runs]
    portfolios = {portfolio: PortfolioEntry(name, members)}
    plan = replace(
        Plan("toy", "1", False, "work", 32, "best", digests, portfolios, entries, tasks), **settings
    )
    write_plan(folder, plan)
    for slot in plan.slots():
        label, instance, seed = slot
        a, i = names.index(label), list(digests).index(instance)
        record = Record(plan.key_of(slot), label, digests[instance], instance, seed)
        record = _played(
            record, cost(a, i, seed) if cost else 100 + 10 * a, len(members), plan.task_of(slot).budget
        )
        if plan.shard_of(slot) == plan.shard and (record := change(record) if change else record):
            append_episode(folder, record)
    return folder


def _played(record, cost, count, budget):
    """The members take equal turns. The cost is 100 higher until half time."""
    return replace(
        record,
        cost=cost,
        initial_cost=cost + 100,
        mean_cost=cost + 50.0,
        elapsed=budget,
        member_time=[budget / count] * count,
        trace_time=[0.0, budget / 2],
        trace_cost=[cost + 100, cost],
        slice_member=list(range(count)),
        slice_end=[budget * (member + 1) / count for member in range(count)],
        slice_cost=[cost] * count,
    )
