"""Comparing two builds' settings."""

from collections.abc import Iterator, Mapping
from typing import Any


def differences(was: Any, now: Any, key: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each dotted key that differs, with both values. Of two lists, only what each alone has."""
    if was == now:
        return
    if key == "shelf":
        was, now = ({shelf["name"]: shelf for shelf in shelves} for shelves in (was, now))
        if was == now:
            yield "the order of the shelves", list(was), list(now)
    if isinstance(was, Mapping) and isinstance(now, Mapping):
        for name in {**was, **now}:
            yield from differences(was.get(name), now.get(name), f"{key}.{name}".lstrip("."))
    elif isinstance(was, list) and isinstance(now, list) and len(was + now) > 4:
        gone, new = [x for x in was if x not in now], [x for x in now if x not in was]
        yield (key, _stated(gone), _stated(new)) if gone or new else (key, was, now)
    else:
        yield key, _stated(was), _stated(now)


def _stated(value: Any) -> Any:
    """Without the keys of a table that are empty."""
    if isinstance(value, Mapping):
        return {name: each for name, each in value.items() if each not in (None, [], {})}
    return list(map(_stated, value)) if isinstance(value, list) else value
