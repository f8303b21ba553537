import numpy as np

from lkgym.problems.split.instance import Split


def resembles(path):
    return path.read_text().startswith("SPLIT")


def read(path):
    return [Split(np.array(path.read_text().split()[1:], np.int64), name=path.stem)]


def format_solution(instance, solution):
    return "".join("L" if sign < 0 else "R" for sign in solution) + "\n"
