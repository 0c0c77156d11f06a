"""Recipes, which are no use without the name of the dish and the list of what goes in it."""

import re
from collections.abc import Sequence

from cleaners.structure.outline import Outline

# With this many recipes a book is a cookery book, and its other short titles name dishes too.
MIN_RECIPES = 15

_MEASURE = re.compile(
    r"ingredients|\d ?(?:oz|lbs?|grains|drachms?)\b|spoon(?:ful)?s? of|spoonful|cupful"
    r"|(?:pound|ounce|pint|quart|cup)s? (?:of )?(?:\w+ )?(?:flour|sugar|butter|milk|water|cream)"
)
_QUANTITY = re.compile(r"spoon|\b(?:oz|lbs?|(?:pound|ounce|pint|quart|cup|grain|drachm)s?)\b")


def names_a_dish(outline: Outline, n: int) -> bool:
    """Whether a recipe begins under this line."""
    after = next(outline.following(n), None)
    if after is None or not 0 < len(outline.texts[n]) < 100:
        return False
    opening = outline.texts[after][:200].lower()
    # Nearly every title is asked, and plain searches rule most out sooner than the pattern.
    hinted = any(map(opening.__contains__, _HINTS))
    return hinted and bool(_MEASURE.search(opening.replace("\n", " ")))


_HINTS = ("ingred", "oz", "lb", "grain", "drachm", "spoon", "cup", "ound", "ounce", "pint", "quart")


def lists_ingredients(rows: Sequence[str]) -> bool:
    """Whether these rows, though set in columns, are a recipe's or a prescription's."""
    return sum(bool(_QUANTITY.search(row[:200])) for row in rows) > len(rows) / 2
