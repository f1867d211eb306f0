"""A set of keys in Variables, which many tasks can change at once and lose nothing.

Variables have no lock and no compare-and-set, so of two tasks that rewrite one list only
the last would count. Each change gets a numbered Variable of its own instead:

    <name>                   The keys to start from. Tasks never write it.
    <name>.change.<n>        One change.
    <name>.change.<n>.taken  Set once a task has tried for that number.
    <name>.claim             The task that last tried for a number.
    <name>.summary           The changes up to some number, to save reading them all.
"""

import random
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from uuid import uuid4

from include import variables

#: A task that takes longer than this to write its change writes it again.
WRITE_SECONDS = 60
#: How long readers look for the change of a taken number. Clocks may differ a little.
WAIT_SECONDS = 5 * WRITE_SECONDS


@dataclass
class _Summary:
    #: Each key that was added or deleted, and whether it is there now.
    changes: list[tuple[str, bool]] = field(default_factory=list)
    next_number: int = 0
    #: Taken numbers that have no change yet, and when each was first seen.
    awaited: list[tuple[int, float]] = field(default_factory=list)


def read_keys(name: str) -> list[str]:
    """In the order in which they were added."""
    return _keys(name, _summarize(name))


def change_keys(name: str, present: Mapping[str, bool]) -> None:
    """Adds the keys that map to True, and deletes the others."""
    summary = _summarize(name)
    before = set(_keys(name, summary))
    change = [
        (key, there) for key, there in present.items() if there != (key in before)
    ]
    if not change:
        return
    number = summary.next_number
    while not _write_as(name, number := _first_free(name, number), change):
        time.sleep(random.random())
    # Overwriting a newer summary does no harm: readers catch up from any of them.
    variables.write(f"{name}.summary", asdict(_summarize(name)))


def _write_as(name: str, number: int, change: list[tuple[str, bool]]) -> bool:
    """Lamport's splitter: of the tasks that try for a number, at most one gets it."""
    me, started = uuid4().hex, time.time()
    variables.write(f"{name}.claim", me)
    if _is_taken(name, number):
        return False
    variables.write(f"{name}.change.{number}.taken", True)
    if variables.read(f"{name}.claim") != me:
        return False
    variables.write(f"{name}.change.{number}", change)
    return time.time() - started < WRITE_SECONDS


def _summarize(name: str) -> _Summary:
    saved = _Summary(**variables.read(f"{name}.summary") or {})
    end = _first_free(name, saved.next_number)
    now = time.time()
    unread = [*saved.awaited, *((n, now) for n in range(saved.next_number, end))]
    # Newest first, so that no change is seen without those that were made before it.
    found = {n: variables.read(f"{name}.change.{n}") for n, _ in reversed(unread)}
    changes = dict(saved.changes)
    for number, _ in unread:
        for key, there in found[number] or ():
            if changes.get(key) != there:
                changes.pop(key, None)
                changes[key] = there
    awaited = [(n, at) for n, at in unread if not found[n] and now - at < WAIT_SECONDS]
    return _Summary(list(changes.items()), end, awaited)


def _keys(name: str, summary: _Summary) -> list[str]:
    present = dict.fromkeys(variables.read(name) or (), True) | dict(summary.changes)
    return [key for key, there in present.items() if there]


def _first_free(name: str, number: int) -> int:
    while _is_taken(name, number):
        number += 1
    return number


def _is_taken(name: str, number: int) -> bool:
    return bool(variables.read(f"{name}.change.{number}.taken"))
