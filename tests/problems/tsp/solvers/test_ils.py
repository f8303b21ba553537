from tests.problems.tsp.cases import random_instance, started

FIRST = {"iterations": 900, "strength": 1, "tolerance": 10, "kick": 3}


def test_each_parameter_that_is_set_later_acts_as_if_set_from_the_start():
    def path(built, steered):
        member = started("ils", random_instance(200), **built)
        member.steer(**steered)
        member.run(10**10)
        return member.current().tolist(), member.ledger.counts.tolist()

    for change in {"iterations": 100}, {"strength": 4}, {"tolerance": 2}, {"kick": 4}:
        other = FIRST | change
        assert path(FIRST, other) == path(other, other) != path(other, FIRST)


def test_a_switch_keeps_the_place_in_the_cycle():
    member = started("ils", random_instance(200), **FIRST)
    while member.cycle.done < 150:
        member.run(1)
    member.steer(**FIRST | {"iterations": 160})
    seen = []
    while member.cycle.done:
        seen.append(member.cycle.done)
        member.run(1)
    assert (seen[0], seen[-1]) == (150, 159) and member.ledger.current == member.ledger.best
