"""No command changes a file of the user's."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lkgym.commands.report import show_report
from lkgym.errors import InputError
from tests.commands.conftest import TOY, call

pytestmark = pytest.mark.usefixtures("home")

SMALL = (*TOY, "instances=test0", "seeds=1", "slices=2", "workers=1")
TUNER = ("method=rcs", "ranges=initial", "replicates=2", "trials=20")  # the least work that makes a design
COMMANDS = {
    "train": ("train", "agent=ucb", *SMALL),
    "benchmark": ("benchmark", "agents=[mine.fussy]", *SMALL, "instances=[test0,test1]"),  # one episode fails
    "sweep": ("train", "-m", "agent=ucb,single:c", *SMALL),  # one job fails
    "doe": ("doe", "problem=tests.design.synthetic.Digging", *TUNER, "workers=1"),
}
NAMES = [
    *("error.txt", "config.yaml", "command.json", "multirun.yaml", "run.json", "results.csv", "best.png"),
    *("best.json", "report.html", "report/ranking.csv", "portfolio.yaml", "portfolios/rcs.yaml"),
    *("0/config.yaml", "0/results.csv", "1/error.txt", ".submitit/notes", ".lock", "trials/run.json"),
]


@pytest.fixture(autouse=True)
def blank_pages(monkeypatch):
    """Drawing would take most of the time."""
    for module in "lkgym.experiment.report.build", "lkgym.design.pipeline":
        monkeypatch.setattr(f"{module}.compose", lambda _: ("a page", {"ranking.csv": "a table"}))


def put(folder, name):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"my {name}")


def changed(folder, names):
    return [
        name for name in names if not (folder / name).is_file() or (folder / name).read_text() != f"my {name}"
    ]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(
            st.sets(st.sampled_from(NAMES), max_size=2), st.sampled_from([*COMMANDS, "resume", "report"])
        ),
        min_size=3,
        max_size=4,
    )
)
def test_no_sequence_of_commands_changes_a_user_s_file(steps):
    folder, mine, application = Path(tempfile.mkdtemp(dir=".")), set(), "train"
    for names, command in steps:
        for name in names:  # new files, or edits of those that a command wrote
            put(folder, name)
        mine |= names
        if command == "report":
            with suppress(InputError):
                show_report([folder])
        elif command == "resume":
            assert "Traceback" not in str(call(application, f"resume={folder}"))
        else:
            began = (folder / "command.json").exists()
            assert "Traceback" not in str(call(*COMMANDS[command], f"output={folder}"))
            application = application if began else COMMANDS[command][0]
        assert changed(folder, mine) == []


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((command, name) for command in COMMANDS for name in ("command.json", "report.html")),
        *((command, "config.yaml") for command in ("train", "benchmark", "doe")),
        *(("sweep", name) for name in ("multirun.yaml", "0", "1/error.txt", ".submitit/notes")),
    ],
)
def test_a_file_in_the_way_is_named(home, command, name):
    put(home / "out", name)
    assert f"out/{name.partition('/')[0]} is in the way" in call(*COMMANDS[command], "output=out")
    assert changed(home / "out", [name]) == []


def test_a_sweep_leaves_error_files_alone_and_resumes_over_no_edit(home):
    folder = home / "out"
    put(folder, "error.txt")
    assert "Unknown member 'c'" in call(*COMMANDS["sweep"], "output=out")
    put(folder, "1/error.txt")
    message = call("train", "resume=out")
    assert message.count("Unknown member 'c'") == 1 and "error.txt" not in message
    put(folder, "multirun.yaml")
    assert "multirun.yaml is in the way" in call("train", "resume=out")
    assert changed(folder, ["error.txt", "1/error.txt", "multirun.yaml"]) == []


def test_a_design_writes_beside_other_files(home):
    put(home / "out", "error.txt")
    assert call(*COMMANDS["doe"], "output=out") is None and call("doe", "resume=out") is None
    assert changed(home / "out", ["error.txt"]) == [] and (home / "out/portfolio.yaml").exists()
