import re

import lkgym
from lkgym.catalog import problems
from lkgym.core.collection import Collection, Reference
from lkgym.instances.library import downloads, libraries
from lkgym.instances.references import public, reference, shapes


def test_the_tables_are_sound():
    assert [len(collection.public) for collection in libraries().values()] == [242, 136, 109]
    for library, collection in libraries().items():
        entries = collection.public.values()
        assert len({entry.digest for entry in entries}) == len(entries)
        assert all(0 <= entry.lower_bound <= entry.best_known for entry in entries)
        for file, sha256, address in downloads(library):
            assert re.fullmatch(rf"{library}/\w[\w.]*", file) and len(sha256) == 64
            assert re.match(r"https://.*/[0-9a-f]{40}/", address)  # pinned to a commit


def test_references_go_by_content():
    assert reference("qap", public("qap")["esc16f"].digest) == Reference(0, "published")
    assert reference("jsp", public("qap")["esc16f"].digest) is None
    assert reference("tsp", "") is reference("tsp", "berlin52") is reference("knapsack", "abc") is None


def test_a_problem_under_another_name_has_other_costs(monkeypatch):
    class FlowTime(type(problems.get_problem("jsp"))):
        name = "flow-time"

    monkeypatch.setitem(problems._problems, "flow-time", FlowTime())
    assert reference("flow-time", lkgym.load("ta01", "flow-time").digest) is None


def test_a_name_from_a_table_is_not_imported(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert reference("planted.Problem", "abc") is None


def test_a_published_value_comes_before_a_stored_one(tmp_path):
    (tmp_path / "toy-stored.csv").write_text("name,digest,cost\na,aa,7\nb,bb,9\n")
    (tmp_path / "toy.csv").write_text(
        "name,digest,best_known,lower_bound,file,sha256,address,solution,solution_sha256,solution_address\n"
        "b,bb,8,8,,,,,,\n"
    )
    assert Collection("toy", tables=tmp_path).references == {"aa": (7, "stored"), "bb": (8, "published")}


def test_a_generated_instance_has_its_shape():
    shape = problems.get_problem("qap").collection().generated["small-test"][1]
    digests = [lkgym.load("qap-small-test-001").digest, public("qap")["esc16f"].digest]
    assert shapes("qap", digests) == [shape, None] and shapes("knapsack", digests) == [None, None]
