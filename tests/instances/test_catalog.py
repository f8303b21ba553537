import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import lkgym
from lkgym import InputError
from lkgym.catalog.problems import get_problem
from lkgym.instances import qap, tsp
from lkgym.instances.catalog import resolve, set_names
from lkgym.instances.references import reference

JSP = get_problem("jsp")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LKGYM_DATA", str(tmp_path / "data"))


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def shop(duration):
    return f"1 1\n0 {duration}\n"


def labels(instances):
    return [instance.label for instance in instances]


@dataclass(frozen=True, eq=False, repr=False)
class Weights(lkgym.Instance):
    values: np.ndarray


class Packing(lkgym.Problem):
    name = "packing"

    def evaluate(self, instance, solution):
        return int(instance.values @ solution)

    def construct(self, instance, rng):
        return np.zeros_like(instance.values)

    def sets(self):
        return {"train": [Weights(np.array([1]), name="light"), Weights(np.array([9]))]}

    def read(self, path):
        return [Weights(np.array([int(path.read_text())]), name=path.stem)]


def test_names_and_sets():
    assert lkgym.load("ta01") is lkgym.load("ta01", problem="jsp")
    tiny = lkgym.load("tiny", "qap")
    assert len(tiny) == 3 and lkgym.load(tiny[0].name) is tiny[0]
    assert {"train", "test", "jsplib"} <= set(set_names(JSP))


@pytest.mark.parametrize(
    ("source", "problem", "message"),
    [
        ("train", None, "problem='jsp' or problem='qap'"),
        ("kroa100", None, "Did you mean 'kroA100'"),
        ("trian", "jsp", "Did you mean 'train'"),
        ("nug12", "jsp", "belongs to the problem 'qap'"),
        ("nug12", None, "`lkgym fetch qaplib`"),
        ("tsplib", None, "`lkgym fetch tsplib`"),
        ("no/such.tsp", None, "no such file"),
        ("", None, "no instance, set or file"),
        ("x" * 5000, None, "no instance, set or file"),
        (3, None, "not 3"),
        ("ta01", "knapsack", "Unknown problem"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wrong_names(source, problem, message):
    with pytest.raises(InputError, match=message):
        lkgym.load(source, problem)


@pytest.mark.parametrize("problem", ["jsp", "qap"])
def test_a_file_of_another_problem_is_recognised(problem):
    header = "NAME: c\nTYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
    put("c.tsp", header + "1 0 0\n2 0 5\n3 5 5\n4 5 0\nEOF\n")
    with pytest.raises(InputError, match=f"read for '{problem}'. Did you mean problem='tsp'"):
        lkgym.load("c.tsp", problem)


def test_a_file_that_does_not_tell_its_problem():
    put("notes", "hello\n")
    with pytest.raises(InputError, match=r"notes: Cannot tell its problem\. Pass problem='jsp'"):
        lkgym.load("notes")
    put("both.dat", "1 1\n0 5\n")
    with pytest.raises(InputError, match=r"ambiguous.*problem='jsp' or problem='qap'"):
        lkgym.load("both.dat")
    assert lkgym.load("both.dat", "qap").b.tolist() == [[5]]


def test_a_name_that_is_also_a_file():
    put("ta01", shop(5))
    with pytest.raises(InputError, match=r"'\./ta01' for the file, or 'lkgym:ta01'"):
        lkgym.load("ta01")
    mine, taillard = lkgym.load("./ta01"), lkgym.load("lkgym:ta01")
    assert mine.digest == lkgym.load(Path("ta01")).digest
    assert (reference("jsp", mine.digest), reference("jsp", taillard.digest).cost) == (None, 1231)
    rows = np.dstack([taillard.machines, taillard.durations]).reshape(15, 30)
    np.savetxt("ta01", rows, fmt="%d", header="15 15", comments="")
    assert lkgym.load("ta01").digest == taillard.digest


def test_a_set_that_is_also_a_folder():
    put("tiny/test_policy.py", "1 1\n")
    assert len(resolve("tiny", JSP)) == 3
    put("tiny/mine", shop(5))
    with pytest.raises(InputError, match="for the folder"):
        resolve("tiny", JSP)


def test_a_changed_library_file_is_reported_and_has_no_reference():
    put("data/jsplib/ft06", shop(5))
    with pytest.warns(UserWarning, match="not the published ft06"):
        assert reference("jsp", lkgym.load("ft06").digest) is None


@pytest.mark.filterwarnings("error")
def test_folders():
    for name in "b.txt", "a", "README.txt", "a.sol", ".hidden", "a~", "a.txt.bak", "deeper/c":
        put(f"shops/{name}", shop(len(name)))
    assert labels(lkgym.load("shops")) == ["a", "b"]
    assert labels(lkgym.load("shops/deeper")) == ["c"]
    put("shops/q.dat", "1\n2\n3\n")
    with pytest.raises(InputError, match="mixes the problems jsp, qap"):
        lkgym.load("shops")
    with pytest.warns(UserWarning, match=r"Skipped .*: q\.dat"):
        assert labels(resolve("shops", JSP)) == ["a", "b"]
    with pytest.raises(InputError, match="holds no tsp instances"):
        lkgym.load("shops", "tsp")
    put("shops/cut", "2 2\n0 1 1 1\n")
    with pytest.raises(InputError, match=r"cut, line 1: .*truncated"):
        resolve("shops", JSP)


def test_content_counts_once_and_labels_differ():
    put("one/s", shop(1)), put("two/s", shop(2)), put("two/t", shop(1))
    first, second, third = resolve(["one", [Path("two")], lkgym.load("one/s"), "ta01", "ta01"], JSP)
    assert labels([first, second, third]) == [f"s-{first.digest[:8]}", f"s-{second.digest[:8]}", "ta01"]
    assert (first.durations.item(), second.durations.item()) == (1, 2)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ([], "no instances"),
        (None, "not None"),
        ({"a": 1}, "takes a name"),
        (np.eye(2), "make an instance"),
        (lkgym.QAP([[1]], [[1]]), "an instance of 'qap', not of 'jsp'"),
    ],
)
def test_wrong_specs(spec, message):
    with pytest.raises(InputError, match=message):
        resolve(spec, JSP)


def shops(count=None):
    return (
        lkgym.JobShop(machines=[[0]], durations=[[i]]) for i in itertools.islice(itertools.count(1), count)
    )


def test_a_finite_generator_is_drawn_to_its_end():
    assert [each.durations.item() for each in resolve([shops(2), iter([shops(3)])], JSP)] == [1, 2, 3]
    assert len(lkgym.evaluate(["round_robin", "ucb"], instances=shops(3), seeds=1, workers=1)) == 6


@pytest.mark.parametrize(
    "call",
    [
        lambda endless: lkgym.ControlEnv("jsp", endless),
        lambda endless: lkgym.evaluate("ucb", instances=["ta01", endless]),
        lambda endless: lkgym.evaluate("schedule", instances="ta01", train_instances=endless),
        lambda endless: lkgym.train_model("schedule", "jsp", "model", instances=endless),
        lambda endless: lkgym.design_portfolio("jsp", instances=endless, output="design"),
        lambda endless: lkgym.check_solver(
            lambda instance, solution, seconds, rng: solution, instances=endless
        ),
        lambda endless: lkgym.solve(endless, problem="jsp"),
    ],
)
def test_an_endless_generator_is_refused(call):
    with pytest.raises(InputError, match="not ended after 10,001"):
        call(name for name in itertools.repeat("ta02"))


def test_an_endless_generator_of_large_instances_is_refused_before_it_fills_the_memory():
    with pytest.raises(InputError, match="not ended after 33,"):
        resolve(itertools.repeat(Weights(np.zeros(2**20))), Packing())


def test_a_users_problem():
    problem = Packing()
    assert set_names(problem) == ["train"]
    assert [each.values.item() for each in resolve(["light", "train"], problem)] == [1, 9]
    put("mine/a.txt", "4")
    assert resolve("mine", problem)[0].values.item() == 4
    put("mine/b.txt", "four")
    with pytest.raises(InputError, match=r"b\.txt: invalid literal"):
        resolve("mine", problem)


def test_a_users_problem_that_gives_no_lists_is_told_so():
    class Forgetful(Packing):
        def sets(self):
            return {"train": None}

        def read(self, path):
            pass

    put("a.txt", "4")
    with pytest.raises(InputError, match=r"Forgetful\.read must return a list"):
        lkgym.load(Path("a.txt"), Forgetful)
    with pytest.raises(InputError, match="The set 'train' of 'packing' must hold only"):
        lkgym.load("train", Forgetful)


def test_a_subclass_keeps_the_built_in_names():
    class Mine(type(JSP)):
        name = "mine"

    assert labels(resolve("ta01", Mine())) == ["ta01"]


@pytest.mark.parametrize("generate", [qap.generate, tsp.generate])
@pytest.mark.parametrize("size", [1e2, "20", 0])
def test_a_generator_wants_a_whole_size(generate, size):
    with pytest.raises(InputError, match="must be a whole number from 1"):
        generate("a", "uniform", size)
