"""`lkgym solve`, in this process."""

from lkgym.__main__ import parser
from lkgym.commands.solve import solve

TRIANGLE = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUCLIDEAN\nNODE_COORD_SECTION\n1 0 0\n2 0.75 0\n3 0 1\n"


def test_it_reports_the_users_units_and_changes_no_file_that_is_there(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    theirs = {"town.tsp": TRIANGLE, "town.tour": "mine", "map.svg": "mine", "target": "mine"}
    for name, text in theirs.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "town-1.tour").symlink_to("target")
    (tmp_path / "map-1.svg").symlink_to("absent")
    solve(parser().parse_args(["solve", "town.tsp", "--picture", "map.svg"]))
    assert "cost 3.0 (optimal)" in capsys.readouterr().out
    assert {name: (tmp_path / name).read_text() for name in theirs} == theirs
    assert {path.name for path in tmp_path.iterdir() if not path.is_symlink()} == {
        *theirs,
        "town-2.tour",
        "map-2.svg",
    }
    assert "Length = 3.0" in (tmp_path / "town-2.tour").read_text()
