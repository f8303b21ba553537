"""Run folders with costs of the test's choosing."""

from dataclasses import replace

from lkgym.core.record import Record
from lkgym.experiment import store
from lkgym.hashing import digest


def entry(label, version=0, slices=32, sharing="best", member=None):
    return store.AgentEntry(
        label, "id", digest(version, slices, sharing, member), "select", slices, sharing, member
    )


def write_run(folder, agents, cost=None, change=None, instances=3, seeds=2, **settings):
    """`cost(agent, instance, seed)` takes places in the plan. `change` alters or drops a record."""
    entries = [entry(agent, agent) if isinstance(agent, str) else agent for agent in agents]
    labels = [f"toy{place}" for place in range(instances)] if isinstance(instances, int) else instances
    plan = store.Manifest(
        *("toy", "1", False, "default", "abcdef", ["hot", "cold"], 1.0, "work", 32, "best", entries),
        instances={digest(label): label for label in labels},
        seeds=list(range(seeds)),
    )
    plan = replace(plan, **settings)
    folder.mkdir(parents=True)
    store.write_manifest(folder, plan)
    for a, agent in enumerate(entries):
        for i, instance in enumerate(plan.instances):
            for seed in plan.seeds:
                key = digest(agent.identity, instance, seed)
                record = Record(key, agent.label, plan.instances[instance], instance, seed)
                record = _played(record, cost(a, i, seed) if cost else 100 + 10 * a, plan)
                if int(key, 16) % plan.shards == plan.shard and (
                    record := change(record) if change else record
                ):
                    store.append_episode(folder, record)
    return folder


def _played(record, cost, plan):
    """The members take equal turns. The cost is 100 higher until half time."""
    count = len(plan.members)
    return replace(
        record,
        cost=cost,
        initial_cost=cost + 100,
        mean_cost=cost + 50.0,
        elapsed=plan.budget,
        member_time=[plan.budget / count] * count,
        trace_time=[0.0, plan.budget / 2],
        trace_cost=[cost + 100, cost],
        slice_member=list(range(count)),
        slice_end=[plan.budget * (member + 1) / count for member in range(count)],
        slice_cost=[cost] * count,
    )
