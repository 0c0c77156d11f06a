import pytest

from cleaners.ocr.repair import repair_texts
from cleaners.settings import RepairSettings

STORY = """\
The carrier called at the farm while we were still at breakfast, and said that he would wait for \
nobody. My father walked out to him with a letter, which he had written himself the night before.

We all knew very well what was in it. It was the last of many that had gone to the lawyer, and \
there was little hope that this one would be answered with more kindness than the others.

"You will tell him that I shall call on Friday," said my father. "He has had the whole of the \
summer to think of it, and I will not be put off with fair words any longer."

When the cart had gone down the hill my mother pulled her shawl about her, and went slowly into \
the garden. She was always happiest among her flowers, and we followed her without a word.

The morning was so still that we could hear the bell of the village school, two miles away. A \
small yellow leaf fell upon the wall, and she stood looking at it for a considerable time."""


@pytest.fixture(scope="session")
def story():
    return STORY


@pytest.fixture(scope="session")
def scan():
    """The story, misread in several of the usual ways."""
    text = STORY
    for word, misread in {
        "while": "whUe", "which": "wbich", "himself": "himseU", "well": "weU", "shall": "shaU",
        "pulled": "puUed", "followed": "foUowed", "small": "smaU", "yellow": "yeUow",
        "whole": "wbole", "think": "tbink", "others": "otbers", "always": "alAvays",
        "away": "aAvay", "slowly": "sloAvly", "walked": "Avalked", "written": "Avritten",
    }.items():  # fmt: skip
        text = text.replace(word, misread)
    return text


@pytest.fixture(scope="session")
def mended(scan):
    """A passage as it reads after repair, at the end of the scan."""

    def mend(passage, **settings):
        return repair_texts([*scan.split("\n\n"), passage], RepairSettings(**settings))[-1]

    return mend
