"""Job shops as JSON: a record for each operation, two matrices, or a list of pairs for each job."""

import json
import re
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.files.text import Line, file_error
from lkgym.problems.jsp.instance import MAX_OPERATIONS, JobShop

_OPENING = re.compile(r"\{|\[\s*($|[\[{])")
_LARGEST_FILE = 250 * MAX_OPERATIONS  # bytes; room for deep indentation
_OTHER_ITEMS = 1000  # room for fields that describe the shop
_COMMENT_LINE = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
_FIELDS = ("job", "operation", "machine", "duration")

Pairs = list[list[Any]]  # [job][position] -> (machine, duration)


def is_json(path: Path, top: list[Line]) -> bool:
    return Path(path).suffix.lower() == ".json" or bool(top and _OPENING.match(top[0][1]))


def read(path: Path) -> JobShop:
    document = _parse(path)
    header = document if isinstance(document, dict) else {}
    if "duration_matrix" in header:
        jobs = _from_matrices(header.get("machines_matrix"), header["duration_matrix"])
    else:
        items = _list(header.get("data", document), "a list of operations under 'data', or a list of jobs")
        jobs = _from_records(items) if isinstance(items[0], dict) else items
    if "jobs" in header and _whole(header["jobs"], "'jobs'") != len(jobs):
        raise InputError(f"'jobs' is {header['jobs']}, but the operations belong to {len(jobs)} jobs.")
    machines: list[list[int]] = []
    durations: list[list[int]] = []
    for job, pairs in enumerate(jobs):
        machines.append([])
        durations.append([])
        for pair in _list(pairs, f"a list of operations for job {job}"):
            if not isinstance(pair, list | tuple) or len(pair) != 2:
                raise InputError(f"Expected [machine, duration] in job {job}, but found {pair!r:.40}.")
            machines[-1].append(_machine(pair[0], job))
            durations[-1].append(_whole(pair[1], f"a duration of job {job}"))
    if "machines" in header:
        machines = _within(machines, _whole(header["machines"], "'machines'"))
    return JobShop(machines=machines, durations=durations, name=path.stem)


def _parse(path: Path) -> Any:
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"The limit is {MAX_OPERATIONS:,} operations, in {_LARGEST_FILE:,} bytes of JSON.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    # Counting is far quicker than parsing: an operation is an object, or else two items of lists.
    objects = text.count("{") - 1
    operations = objects if objects > _OTHER_ITEMS else text.count(",") // 2
    if operations > MAX_OPERATIONS + _OTHER_ITEMS:
        raise InputError(
            f"The shop has about {operations:,} operations, but the limit is {MAX_OPERATIONS:,}."
        )
    if "#" in text or "//" in text:
        text = _COMMENT_LINE.sub("", text)
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        hint = " Is the file truncated?" if "\n" not in text[error.pos :].rstrip() else ""
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at')}.{hint}"
        raise file_error(path, cause, error.lineno) from None
    except RecursionError:
        raise InputError("The JSON is nested too deeply for a job shop.") from None
    except ValueError as error:
        raise InputError(str(error)) from None


def _object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {key.lower(): value for key, value in items}
    if len(found) < len(items):
        raise InputError(f"A key occurs twice among {[key for key, _ in items]!r:.100}.")
    return found


def _list(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise InputError(f"Expected {what}, but found {value!r:.40}.")
    return value


def _whole(value: Any, what: str) -> int:
    if type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int:
        raise InputError(f"Expected a whole number as {what}, but found {value!r:.40}.")
    if value < 0:
        raise InputError(f"Found the negative number {value} as {what}.")
    if value >= 2**63:
        raise InputError(f"The number given as {what} is too large: costs could overflow 64 bits.")
    return value


def _machine(value: Any, job: int) -> int:
    if isinstance(value, list) and len(value) > 1:
        raise InputError(f"This is a flexible job shop: an operation of job {job} has a choice of machines.")
    return _whole(value[0] if isinstance(value, list) and value else value, f"a machine of job {job}")


def _within(machines: list[list[int]], count: int) -> list[list[int]]:
    """The machines from 0. They count from 1 only if exactly 1 to `count` are used."""
    used = {machine for row in machines for machine in row}
    if len(used) == max(used) == count and min(used) == 1:
        return [[machine - 1 for machine in row] for row in machines]
    if max(used) >= count:
        raise InputError(f"Machine {max(used)} is out of range: 'machines' allows 0 to {count - 1}.")
    return machines


def _from_matrices(machines: Any, durations: Any) -> Pairs:
    shapes = [
        [len(_list(row, f"a row of {name}")) for row in _list(matrix, f"the rows of {name}")]
        for name, matrix in (("'machines_matrix'", machines), ("'duration_matrix'", durations))
    ]
    if shapes[0] != shapes[1]:
        raise InputError("'machines_matrix' and 'duration_matrix' differ in shape.")
    return [list(zip(*rows, strict=True)) for rows in zip(machines, durations, strict=True)]


def _from_records(records: list[Any]) -> Pairs:
    jobs: dict[int, dict[int, tuple[Any, Any]]] = {}
    for record in records:
        try:
            job, position, machine, duration = [record[name] for name in _FIELDS]
        except KeyError, TypeError:
            raise InputError(f"Expected the fields {', '.join(_FIELDS)} in {record!r:.100}.") from None
        operations = jobs.setdefault(_whole(job, "a job's number"), {})
        if _whole(position, "an operation's number") in operations:
            flexible = operations[position][0] != machine
            fault = "has a choice of machines: this is a flexible job shop" if flexible else "occurs twice"
            raise InputError(f"Operation {position} of job {job} {fault}.")
        operations[position] = machine, duration
    # Operations are numbered within each job, from 0 or 1, or straight through the shop.
    first, following = min(map(min, jobs.values())), 0
    for job, operations in sorted(jobs.items()):
        low, high = min(operations), max(operations)
        if high - low >= len(operations) or low not in (first, following):
            raise InputError(f"Job {job} lacks an operation: the numbers of its operations have a gap.")
        following = high + 1
    if max(jobs) - min(jobs) >= len(jobs):
        raise InputError("A job is missing: the numbers of the jobs have a gap.")
    return [[pair for _, pair in sorted(operations.items())] for _, operations in sorted(jobs.items())]
