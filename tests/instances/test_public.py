"""The published files, where LKGYM_DATA has them."""

import hashlib
import warnings
from importlib import import_module

import numpy as np
import pytest

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.instances.library import downloads, libraries
from lkgym.instances.references import public
from lkgym.problems.qap.formats import read_solution

LIBRARIES = {name: collection.problem for name, collection in libraries().items()}
pytestmark = pytest.mark.usefixtures("data")


def optional(folder):
    if not folder.is_dir():
        pytest.skip(f"LKGYM_DATA has no {folder.name}/")
    return folder


@pytest.mark.parametrize(("library", "problem"), LIBRARIES.items())
def test_each_hash_and_digest_belongs_to_its_file(data, library, problem):
    for file, sha256, _ in downloads(library):
        assert hashlib.sha256((data / file).read_bytes()).hexdigest() == sha256, file
    for entry in public(problem).values():
        if entry.name != "linhp318":
            instance = lkgym.load(data / entry.instance.file)
            assert (instance.problem, instance.name, instance.digest) == (problem, entry.name, entry.digest)


def test_linhp318_is_refused_for_its_fixed_edge():
    with pytest.raises(lkgym.InputError, match=r"linhp318\.tsp, line 6: Fixed edges"):
        lkgym.load("linhp318")


@pytest.mark.parametrize(("library", "count"), [("jsplib", 242), ("qaplib", 136), ("tsplib", 108)])
def test_every_instance_solves(library, count):
    problem, instances = get_problem(LIBRARIES[library]), lkgym.load(library)
    assert len(instances) == count
    for instance in instances:
        entry = public(problem.name)[instance.name]
        assert instance.digest == entry.digest  # also where it is generated, not read
        result = lkgym.solve(instance, budget=0.005, clock="work")
        assert problem.evaluate(instance, result.solution) == result.cost >= entry.lower_bound, entry.name
        assert not result.optimal or result.cost <= entry.best_known, entry.name


@pytest.mark.parametrize(("problem", "count", "misstated"), [("qap", 134, ["kra32"]), ("tsp", 32, [])])
def test_published_solutions_give_their_values(data, problem, count, misstated):
    formats, evaluate = import_module(f"lkgym.problems.{problem}.formats"), get_problem(problem).evaluate
    entries = [entry for entry in public(problem).values() if entry.solution]
    assert len(entries) == count
    for entry in entries:
        instance = lkgym.load(entry.name)
        with warnings.catch_warnings(record=True, action="always") as caught:
            solution = formats.read_solution(data / entry.solution.file, instance)
        assert bool(caught) == (entry.name in misstated), entry.name
        outdated = {"tai100a": 21052466}
        assert evaluate(instance, solution) == outdated.get(entry.name, entry.best_known), entry.name


@pytest.mark.parametrize(("name", "length"), [("pcb442", 221440), ("gr666", 423710), ("att532", 309636)])
def test_tsplibs_own_checks(name, length):
    instance = lkgym.load(name)
    assert get_problem("tsp").evaluate(instance, np.arange(instance.size)) == length


@pytest.mark.filterwarnings("error")
def test_each_other_layout_equals_its_twin(data):
    names = {entry.digest: entry.name for entry in public("jsp").values()}
    forms = optional(data / "jsplib-forms")
    for layout, count in {"orlib": 82, "two-matrix": 5, "pairs-tabs": 5, "json": 5, "fjs": 2}.items():
        shops = lkgym.load(forms / layout)
        assert len(shops) == count
        assert [names[shop.digest] for shop in shops] == [shop.name.replace("mt06", "ft06") for shop in shops]
    originals = lkgym.load(forms / "taillard-original")
    assert sorted(names[shop.digest] for shop in originals) == [f"ta{number:02}" for number in range(1, 81)]


@pytest.mark.filterwarnings("error")
def test_other_qap_files(data):
    forms = optional(data / "qaplib-forms")
    assert [qap.n for qap in lkgym.load(forms)] == [8, 8, 5, 8, 5, 8]
    for name, stated in {"kra32": 88700, "ste36a": 9526, "tai100a": 21044752}.items():
        instance = lkgym.load(name)
        cost = get_problem("qap").evaluate(instance, read_solution(forms / f"{name}.sln", instance))
        assert cost == stated


def test_a_library_is_not_confused_with_its_own_folder(data, monkeypatch):
    monkeypatch.setenv("LKGYM_DATA", str(data.resolve()))
    monkeypatch.chdir(data)
    assert len(lkgym.load("tsplib")) == 108
