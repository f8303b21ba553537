"""Members that are configurations of one solver are one live search."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.core.parameters import value_at
from lkgym.core.portfolio import named_solver
from lkgym.core.solver import KernelSolver
from lkgym.env.registration import BUILT_IN
from lkgym.experiment.report.build import join
from tests.toys import Descent, Hill, finish, toy_env, walker, walkers

SOLVERS = [
    (problem, name)
    for problem in BUILT_IN
    for name in get_problem(problem).solvers
    if isinstance(solver := named_solver(get_problem(problem), name), type)
    and issubclass(solver, KernelSolver)
    and solver.space
]


def configuration(problem, name, place):
    solver = named_solver(get_problem(problem), name)
    return {"solver": name, **{key: value_at(solver.space[key], place) for key in solver.live}}


def make(problem, members, **settings):
    instance = lkgym.load("train", problem)[0]
    env = lkgym.ControlEnv(
        problem, instance, portfolio=members, **{"budget": 0.02, "sharing": "search"} | settings
    )
    env.reset(seed=1)
    return env


def path(env, policy):
    finish(env, policy)
    return env.episode.trace, env.episode.current_cost, env.best_solution.tolist()


@pytest.mark.parametrize(("problem", "name"), SOLVERS)
class TestEveryBuiltInSolver:
    def test_it_has_live_parameters(self, problem, name):
        assert named_solver(get_problem(problem), name).live

    @pytest.mark.parametrize("place", [0.2, 0.7])
    def test_switching_among_copies_follows_the_configuration_s_own_path(self, problem, name, place):
        one = configuration(problem, name, place)
        alone = path(make(problem, {"a": one}, sharing="best", slices=1), lambda step: 0)
        assert (
            path(make(problem, dict.fromkeys("abc", one), slices=100), lambda step: (step + 1) % 3) == alone
        )

    def test_steering_there_and_back_changes_nothing(self, problem, name):
        members = {key: configuration(problem, name, place) for key, place in {"a": 0.3, "b": 0.9}.items()}
        env, recipes = make(problem, members), make(problem, members).settings.portfolio.members
        env.step(0)
        twin = copy.deepcopy(env)
        for recipe in reversed(recipes):
            env.episode._standing.steer(recipe.live)
        assert path(env, lambda step: 0) == path(twin, lambda step: 0)

    def test_a_switch_changes_the_path_and_snapshots_hold(self, problem, name):
        members = {f"m{place}": configuration(problem, name, place) for place in (0.0, 0.5, 1.0)}
        env = make(problem, members)
        for member in 1, 0, 2:
            env.step(member)
        twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        turns = path(env, lambda step: step % 3)  # which ends with the checker
        assert all(path(twin, lambda step: step % 3) == turns for twin in twins)
        assert len(set(env.episode._members) - {None}) == 1


class Climber:
    """Walks down at its `pace`, and remembers what it was told."""

    space = {"pace": lkgym.Real(10, 1000, 100, log=True), "boots": lkgym.Integer(1, 5, 1)}
    live = ("pace",)

    def __init__(self, instance, rng, pace, boots):
        self.pace, self.told, self.offers = pace, [], 0

    def steer(self, pace):
        self.pace = pace
        self.told.append(pace)

    def offer(self, solution, value):
        self.place, self.offers = solution, self.offers + 1

    def run(self, seconds):
        self.place = self.place - round(self.pace * seconds)
        return lkgym.Found(self.place, work=seconds)


def climbers(*paces, **more):
    return {f"c{n}": {"solver": Climber, "pace": pace} for n, pace in enumerate(paces)} | more


def test_a_plug_in_is_one_object_that_is_told_of_each_change():
    env = toy_env(portfolio=climbers(40, 400, 400), sharing="search", slices=4)
    env.reset(seed=0)
    steps = finish(env, [0, 1, 2, 0].__getitem__)
    climber = env.episode._standing._object
    assert (climber.told, climber.offers) == ([400, 40], 1)
    assert steps[-1][4]["best_cost"] == 780 and steps[-1][4]["member_improvement"] == (10, 100, 100)


def test_between_solvers_the_best_is_shared_and_a_function_takes_any_parameters():
    members = climbers(40, fast={"solver": walker, "speed": 400}, usual={"solver": walker})
    env = toy_env(portfolio=members, sharing="search", slices=4)
    env.reset(seed=0)
    assert [step[4]["best_cost"] for step in finish(env, [0, 1, 2, 0].__getitem__)] == [990, 890, 865, 855]


def test_parameters_are_set_on_their_own_scale_and_the_nearest_member_is_named():
    env = toy_env(portfolio=climbers(10, 1000), action="parameters", slices=2, height=2000)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    assert env.parameter_names == ("pace",) and env.action_space.shape == (1,)
    infos = [step[4] for step in finish(env, lambda step: np.array([[0.25, 0.75][step]], np.float32))]
    assert [(info["member"], info["improvement"]) for info in infos] == [(0, 16), (1, 158)]  # 10^1.5, 10^2.5


@pytest.mark.parametrize("action", [[1.5], [float("nan")], [0.5, 0.5], 0.5])
def test_a_position_outside_the_box_is_refused(action):
    env = toy_env(portfolio=climbers(10), action="parameters")
    env.reset(seed=0)
    with pytest.raises(lkgym.InputError, match="1 positions from 0 to 1"):
        env.step(action)


class Deaf(Climber):
    steer = None


class Muddled(Climber):
    live = ("pase",)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            {"portfolio": climbers(10, b={"solver": Climber, "boots": 2}), "sharing": "search"},
            "boots cannot change",
        ),
        ({"portfolio": climbers(5)}, "pace must be a number from 10"),
        ({"portfolio": Deaf}, "needs steer"),
        ({"portfolio": Muddled}, "`live` must list"),
        ({"portfolio": climbers(10, w={"solver": walker}), "action": "parameters"}, "of one solver"),
        ({"portfolio": climbers(10), "action": "parameters", "sharing": "best"}, "needs sharing=search"),
        ({"portfolio": {"members": walkers(1), "speeds": {"m0": 0}}}, "'m0': Its speed must be"),
        ({"portfolio": {"members": walkers(1), "speeds": {"m0": -1}}}, "'m0': Its speed must be"),
        ({"portfolio": {"members": walkers(1), "speeds": {"m1": 2}}}, "Unknown member 'm1'"),
        ({"portfolio": {"members": walkers(1), "speeds": [2]}}, "speeds must map"),
        (
            {"portfolio": {"members": walkers(1, 2), "speeds": {"m0": 2}, "sharing": "search"}},
            "speed cannot change",
        ),
    ],
)
def test_what_cannot_be_steered_is_refused_before_any_episode(settings, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        toy_env(**settings)


def test_a_slowed_solver_follows_its_own_path_in_more_time():
    slowed = make("qap", {"members": {"anneal": {}}, "speeds": {"anneal": 0.01}}, budget=2.0).episode
    true = make("qap", {"anneal": {}}, budget=0.02).episode
    for part in range(1, 11):
        slowed.run(0, slowed.started + part * 10**11)
    true.run(0, true.started + 10**10)
    assert (slowed.best_cost, slowed.current_cost) == (true.best_cost, true.current_cost)
    assert slowed.member_time[0] == pytest.approx(100 * true.member_time[0], rel=1e-3)


def test_a_handicap_is_charged_and_shown_everywhere(tmp_path):
    portfolio = {"members": walkers(400, 100), "speeds": {"m0": 0.1}}
    settings = {"portfolio": portfolio, "budget": 1.0, "slices": 4, "seeds": 1, "workers": 0}
    table = lkgym.evaluate("singles", Descent, output=tmp_path, **settings)
    assert (table.initial_cost - table.cost).tolist() == [40] * 3 + [100] * 3 and set(table.speeds) == {
        "m0=0.1"
    }
    assert "m0=0.1" in " ".join(lkgym.summarise(table).attrs["notes"])
    assert "at speeds m0=0.1" in join(tmp_path).sections[0].title
    assert {"m0=0.1" in file.read_text() for file in tmp_path.glob("report/*.csv")} == {True}
    assert lkgym.solve(Hill(9), 0.01, portfolio=portfolio, problem=Descent, clock="work").speeds == "m0=0.1"
    with pytest.raises(lkgym.InputError, match="the portfolio"):
        lkgym.evaluate("singles", Descent, resume=tmp_path, **settings | {"portfolio": walkers(400, 100)})


def test_the_expert_plays_the_same_tasks_and_is_no_member(tmp_path):
    portfolio = {"members": walkers(100, 200), "expert": {"solver": walker, "speed": 800}}
    settings = {"budget": 1.0, "slices": 4, "seeds": 1, "workers": 0}
    table = lkgym.evaluate(["singles", "expert"], Descent, portfolio=portfolio, output=tmp_path, **settings)
    own = table[table.agent == "expert"]
    assert (own.initial_cost - own.cost == 800).all() and not own.filter(like="time:").any(axis=None)
    assert lkgym.summarise(table).agent[0] == join(tmp_path).sections[0].comparison.agents[0] == "expert"
    with pytest.raises(lkgym.InputError, match="has no expert"):
        lkgym.evaluate("expert", Descent, portfolio=walkers(1), **settings)


def test_the_paper_s_switching_steers_a_live_search():
    for sharing, played in {"search": "search", "current": "best"}.items():
        portfolio = {"members": climbers(10, 20), "sharing": sharing}
        assert set(lkgym.evaluate("rl_double", Descent, portfolio=portfolio, workers=0).sharing) == {played}
