"""JSON as people and programs save it: a value a line, spread over lines, or one array."""

import json
import re
from collections.abc import Iterator
from typing import Any

MAX_NESTING = 100  # of a row's fields

# NaN and Infinity are not JSON, but Python writes them for a missing number.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
_BETWEEN_ROWS = re.compile(r"[\s\ufeff]*")  # files joined with `cat` keep each byte order mark
_SLIPS = {
    ("//", "/*", "#"): "it cannot hold comments",
    ("```",): "remove the code fence",
    ("'", "‘", "“", "”"): 'its strings take straight double quotes (")',
    (",",): "a comma too many",
}
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def json_rows(text: str, name: str, refusal: type[Exception]) -> Iterator[tuple[str, Any]]:
    """Each row, after its place in the file. A slip raises the caller's own kind of `refusal`."""
    number = 0
    for line, value in _values(text, name, refusal):
        in_array = isinstance(value, list)
        for row in value if isinstance(value, list) else [value]:
            number += 1
            yield f"{name}, row {number}" if in_array else f"{name}, line {line}", row


def _values(text: str, name: str, refusal: type[Exception]) -> Iterator[tuple[int, object]]:
    """Each JSON value, with the line that it starts on."""
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_ROWS.match(text, end)) and (start := gap.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
            _check_depth(value)
        except RecursionError:
            raise refusal(f"{name}, line {line}: the JSON is nested too deeply.") from None
        except json.JSONDecodeError as error:
            raise refusal(f"{name}, line {line}: not valid JSON: {_fault(error)}.") from None
        except ValueError:
            raise refusal(f"{name}, line {line}: a number has too many digits.") from None
        if _SURROGATE_ESCAPE.search(text, start, end):
            value = _without_half_characters(value)
        yield line, value


def _fault(error: json.JSONDecodeError) -> str:
    """What is wrong, as people get it wrong, and the text at that place."""
    there = error.doc[error.pos : error.pos + 30].partition("\n")[0]
    if not there.strip() or error.msg.startswith("Unterminated"):
        return "the row is cut short"
    if there[0] in "]}" and error.doc[: error.pos].rstrip().endswith(","):
        return f"remove the comma before the closing {there[0]} at line {error.lineno}"
    cause = next((slip for signs, slip in _SLIPS.items() if there.startswith(signs)), error.msg)
    return f"{cause}, at line {error.lineno}, column {error.colno}: {there!r}"


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        nested = [
            item.values() if isinstance(item, dict) else item
            for item in level
            if isinstance(item, dict | list)
        ]
        if not (level := [item for items in nested for item in items]):
            return
    raise RecursionError


def _without_half_characters(value: object) -> object:
    """JSON can escape half of an emoji, which no UTF-8 file can hold."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="ignore"))
