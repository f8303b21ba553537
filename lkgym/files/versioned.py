"""Reading the JSON files that lkgym writes, each of which carries a format version."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.files.text import reading

type Fields = dict[str, Any]
type Upgrades = Mapping[int, Callable[[Fields], Fields]]  # each takes its version's fields to the next's


def fields_of(document: Any, version: int, upgrades: Upgrades = frozendict()) -> Fields:
    """The document's fields, as this version has them."""
    if not isinstance(document, dict) or "version" not in document:
        raise TypeError("it has no format version")
    found = document.pop("version")
    while found in upgrades:
        document, found = upgrades[found](document), found + 1
    if found != version:
        raise InputError(f"Its format version is {found}, and this lkgym reads {version}.")
    return document


@contextmanager
def stored(path: Path, version: int, what: str, upgrades: Upgrades = frozendict()) -> Iterator[Fields]:
    """A file's fields. Take them apart inside the block, where a missing or mistyped one names the file."""
    with reading(path):
        try:
            yield fields_of(json.loads(path.read_bytes()), version, upgrades)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(f"This is not {what} ({cause}).") from None
