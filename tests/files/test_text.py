import numpy as np
import pytest

from lkgym import InputError
from lkgym.files import text as textfile
from lkgym.files.text import lines, numbers, order
from tests.problems.messy import write


def test_lines_keep_their_numbers(tmp_path):
    path = write(tmp_path, '% title\n\n1,2,, # note\r\n"3";"4"\n;;\n5 6,5\n"7,5",8\n9 #N/A')
    assert list(lines(path)) == [(3, "1 2"), (4, "3 4"), (6, "5 6,5"), (7, '"7,5",8'), (8, "9 #N/A")]


def test_a_title_in_another_encoding_does_no_harm(tmp_path):
    (path := tmp_path / "f").write_bytes("# café\n1 2".encode("cp1252"))
    assert list(lines(path)) == [(2, "1 2")]


def test_binary_files_and_endless_lines_are_refused(tmp_path, monkeypatch):
    (path := tmp_path / "f").write_bytes("1 2".encode("utf-16"))
    with pytest.raises(InputError, match="not UTF-8"):
        list(lines(path))
    monkeypatch.setattr(textfile, "LONGEST_LINE", 10)
    with pytest.raises(InputError, match="line 2: The limit for a line"):
        list(lines(write(tmp_path, "1\n" + "1 " * 10)))


def test_numbers_are_exact_beyond_floats(tmp_path):
    path = write(tmp_path, "9007199254740993 -2\n+3 4.0 5e1")
    assert numbers(lines(path), path, 5, "it").tolist() == [9007199254740993, -2, 3, 4, 50]


@pytest.mark.parametrize("batch", [1, 7, 50, 10**6])
def test_batches_change_nothing(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(textfile, "_BATCH", batch)
    rows = [" ".join(map(str, range(start, start + 40))) for start in range(0, 200, 40)]
    path = write(tmp_path, "\n".join(rows))
    assert numbers(lines(path), path, 200, "it").tolist() == list(range(200))
    for count, line in (119, 3), (120, 4):
        with pytest.raises(InputError, match=f"line {line}: Surplus"):
            numbers(lines(path), path, count, "it")


@pytest.mark.parametrize(
    "word", ["nan", "-inf", "1.5", "1,5", "1_0", "0x1", "1e999", "1e-3", "9223372036854775808", "３", "1-2"]
)
def test_a_faulty_number_is_named_with_its_line(tmp_path, word):
    path = write(tmp_path, f"1 2\n3 {word}\n")
    with pytest.raises(InputError, match=f"line 2: .*{word}"):
        numbers(lines(path), path, 4, "it")


def test_order_counts_from_zero_or_one():
    assert (
        order(np.array([2, 3, 1]), "them").tolist()
        == order(np.array([1, 2, 0]), "them").tolist()
        == [1, 2, 0]
    )
    with pytest.raises(InputError, match="2 is missing"):
        order(np.array([1, 3, 3]), "them")
