"""Weights by tag, as the recipe gives them for tuning and for the pretraining anneal."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import BeforeValidator, Field

OTHERS = "*"
Weight = Annotated[float, Field(ge=0, le=1000)]


def _flatten(table: object) -> object:
    """TOML reads `sex.female = 2` as a table in a table, and `--set` as one key."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, object] = {}
    for tag, values in table.items():
        if isinstance(values, dict):
            flat |= {f"{tag}.{value}": weight for value, weight in values.items()}
        elif "." in tag:
            flat[tag] = values
        else:
            raise ValueError(f"name a tag and one of its values, as in sex.female = 2, not {tag}")
    return flat


TagWeights = Annotated[dict[str, Weight], BeforeValidator(_flatten)]


def weigh(tags: Iterable[tuple[str, str]], weights: Mapping[str, float]) -> float:
    """The product of the weights of these tags. `sex.*` stands for every value not named."""
    product = 1.0
    for tag, value in tags:
        product *= weights.get(f"{tag}.{value}", weights.get(f"{tag}.{OTHERS}", 1.0))
    return product
