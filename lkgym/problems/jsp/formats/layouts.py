"""What the rows of numbers under a header mean: pairs, two matrices, or the flexible shop's layout."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from lkgym.files.text import FileError, file_error, file_warning, reading
from lkgym.problems.jsp.instance import check_size

Rows = list[list[int]]

_END = [-1, -1]  # may close a job, or pad it
_SHORT_LINE = 16  # numbers; no editor would wrap it
_FEW_JOBS = 4  # so few full jobs are weak evidence that the last one should be full too


class Jobs(NamedTuple):
    machines: Rows
    durations: Rows


@dataclass
class Block:
    """One instance as the file has it."""

    path: Path
    line: int  # of the header
    name: str
    jobs: int
    machines: int
    flexible: bool
    rows: Rows = field(default_factory=list)
    row_lines: list[int] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)  # "times" or "machines" -> the row that follows

    def error(self, cause: str, row: int | None = None) -> FileError:
        return file_error(self.path, cause, self.line if row is None else self.row_lines[row])

    def check_size(self) -> None:
        with reading(self.path, self.line):
            check_size(self.jobs * self.machines)

    def require_rows(self, count: int, what: str) -> None:
        if len(self.rows) > count:
            raise self.error(f"Surplus numbers: the header promises only {count:,} {what}.", count)
        if len(self.rows) < count:
            self.check_size()
            found = len(self.rows)
            raise self.error(f"Expected {count:,} {what}, but found {found:,}. Is the file truncated?")

    def regrouped(self, width: int) -> Block:
        """The same numbers in rows of `width`, wherever the lines broke."""
        values = list(chain.from_iterable(self.rows))
        lines = [line for line, row in zip(self.row_lines, self.rows, strict=True) for _ in row]
        rows = [values[start : start + width] for start in range(0, len(values), width)]
        return replace(self, rows=rows, row_lines=lines[::width])

    def visits_all(self, machines: Rows) -> bool:
        """Whether every job visits every machine once."""
        return all(len(row) == len(set(row)) == self.machines for row in machines)


def interpret(block: Block) -> Jobs:
    if block.flexible:
        return _flexible(block)
    rectangular = sum(map(len, block.rows)) == 2 * block.jobs * block.machines
    if len(block.labels) == 2 and min(block.labels.values()) < max(block.labels.values()):
        return _matrices(block.regrouped(block.machines) if rectangular else block)
    if len(block.rows) == block.jobs:
        return _job_a_line(block, rectangular)
    if rectangular:
        return _wrapped(block)
    if 2 * sum(len(row) == block.machines for row in block.rows) > len(block.rows):
        return _matrices(block)  # for its error
    return _pairs(block)  # likewise


def _attempt(layout: Callable[[Block], Jobs], block: Block) -> Jobs | None:
    try:
        return layout(block)
    except FileError:
        return None


def _job_a_line(block: Block, rectangular: bool) -> Jobs:
    try:
        jobs = _pairs(block)
    except FileError:
        if all(_operations(row) for row in block.rows):  # .fjs, whose third number is optional
            return _flexible(block)
        if rectangular and (wrapped := _attempt(_wrapped_pairs, block)):
            return wrapped
        raise
    if not block.visits_all(jobs.machines):
        if rectangular and len(block.rows[0]) > _SHORT_LINE and _attempt(_wrapped_pairs, block):
            raise block.error(
                "The layout is ambiguous: the lines may be jobs of different lengths, or full jobs that "
                "wrap. Put each job on one line, and end it with '-1 -1'."
            )
        _check_last_job(block, jobs)
    return jobs


def _check_last_job(block: Block, jobs: Jobs) -> None:
    """Jobs may differ in length. But where only the last one does, the file was more likely damaged."""
    length = len(jobs.machines[-1])
    if length == block.machines or block.rows[-1][-2:] == _END or not block.visits_all(jobs.machines[:-1]):
        return
    fault = "Is the file truncated?" if length < block.machines else "Are there surplus numbers?"
    cause = (
        f"Only the last job has {length} operations, not {block.machines}. {fault} "
        "If the job is meant so, end its line with '-1 -1'."
    )
    with open(block.path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        stops_in_mid_line = file.read() not in b"\r\n"
    if block.jobs > _FEW_JOBS or (stops_in_mid_line and length < block.machines):
        raise block.error(cause, -1)
    file_warning(block.path, cause)


def _wrapped(block: Block) -> Jobs:
    """Lines are not jobs, and both layouts hold as many numbers, so only the values tell them apart."""
    halves = block.regrouped(block.machines)
    pairs, matrices = _attempt(_wrapped_pairs, block), _attempt(_matrices, halves)
    if pairs and matrices and pairs != matrices:
        raise block.error(
            "The layout is ambiguous: the numbers fit both 'machine duration' pairs and two matrices. Put "
            "each job's pairs on one line, or write 'Times' and 'Machines' above the matrices."
        )
    if jobs := pairs or matrices:
        return jobs
    return _matrices(halves) if halves.rows == block.rows else _wrapped_pairs(block)  # for its error


def _wrapped_pairs(block: Block) -> Jobs:
    jobs = _pairs(block.regrouped(2 * block.machines))
    if not block.visits_all(jobs.machines):
        raise block.error(
            f"The layout is ambiguous: there are {len(block.rows):,} lines for {block.jobs:,} jobs, which do "
            "not visit each machine once. Put each job's 'machine duration' pairs on one line."
        )
    return jobs


def _pairs(block: Block) -> Jobs:
    block.require_rows(block.jobs, "lines of 'machine duration' pairs")
    jobs = Jobs([], [])
    for index, row in enumerate(block.rows):
        if len(row) % 2:
            raise block.error(
                f"Expected 'machine duration' pairs, but found {len(row)} numbers. "
                "Is the line truncated, or is a number surplus?",
                index,
            )
        end = len(row)
        while end > 2 and row[end - 2 : end] == _END:
            end -= 2
        jobs.machines.append(row[0:end:2])
        jobs.durations.append(row[1:end:2])
    used = set(chain.from_iterable(jobs.machines))
    from_one = len(used) == max(used) == block.machines and min(used) == 1
    return _checked(block, jobs, first=int(from_one))


def _matrices(block: Block) -> Jobs:
    count = block.jobs
    block.require_rows(2 * count, "rows of durations and machines")
    for index, row in enumerate(block.rows):
        if len(row) != block.machines:
            fault = "Is it truncated?" if len(row) < block.machines else "Some are surplus."
            raise block.error(
                f"Expected {block.machines} numbers in this row, not {len(row)}. {fault}", index
            )
    machines_at, durations_at = (0, count) if block.labels.get("machines") == 0 else (count, 0)
    jobs = Jobs(block.rows[machines_at:][:count], block.rows[durations_at:][:count])
    from_zero = _fits_from_zero(block, jobs) and bool(block.labels or block.visits_all(jobs.machines))
    return _checked(block, jobs, int(not from_zero), machines_at, durations_at)


def _operations(row: list[int]) -> list[list[int]]:
    """The 'machine duration' choices of each operation in a .fjs row, or nothing if its counts are off."""
    operations, at = [], 1
    while at < len(row) and row[at] > 0:
        operations.append(row[at + 1 : at + 1 + 2 * row[at]])
        at += 1 + 2 * row[at]
    return operations if at == len(row) and len(operations) == row[0] else []


def _flexible(block: Block) -> Jobs:
    block.require_rows(block.jobs, "lines of jobs")
    jobs = Jobs([], [])
    for index, row in enumerate(block.rows):
        if not (operations := _operations(row)):
            raise block.error(
                "This line does not fit the .fjs layout: the number of operations, then '1 machine duration' "
                "for each. Is it truncated, or is a number surplus?",
                index,
            )
        if (choices := max(map(len, operations)) // 2) > 1:
            raise block.error(
                f"This is a flexible job shop: an operation has a choice of {choices} machines. "
                "lkgym needs one machine for each operation.",
                index,
            )
        jobs.machines.append([machine for machine, _ in operations])
        jobs.durations.append([duration for _, duration in operations])
    return _checked(block, jobs, first=int(not _fits_from_zero(block, jobs)))


def _fits_from_zero(block: Block, jobs: Jobs) -> bool:
    return min(map(min, jobs.machines)) == 0 and max(map(max, jobs.machines)) < block.machines


def _checked(block: Block, jobs: Jobs, first: int, machines_at: int = 0, durations_at: int = 0) -> Jobs:
    """Renumber the machines from 0. `machines_at` and `durations_at` are the first job's rows."""
    last = first + block.machines - 1
    for job, (machines, durations) in enumerate(zip(*jobs, strict=True)):
        for machine in min(machines), max(machines):
            if not first <= machine <= last:
                cause = f"Machine {machine} is out of range: the header allows {first} to {last}."
                raise block.error(cause, machines_at + job)
        if min(durations) < 0:
            raise block.error(f"The duration {min(durations)} is negative.", durations_at + job)
    if not first:
        return jobs
    return Jobs([[machine - 1 for machine in row] for row in jobs.machines], jobs.durations)
