"""Who a phrase such as "she", "Mr. Darcy" or "the old woman" stands for."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Sex = Literal["female", "male"]
Likeness = Literal["same", "alike", "unknown", "unlike", "different"]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _sexes(female: str, male: str) -> dict[str, Sex]:
    lists: dict[Sex, str] = {"female": female, "male": male}
    return {word: sex for sex, listed in lists.items() for word in listed.split()}


PRONOUNS = _sexes("she her herself", "he his him himself")
_TITLES = _sexes(
    "mrs miss ms lady madame madam mme mademoiselle mlle dame aunt mother sister queen princess "
    "duchess countess baroness mistress signora frau fraulein senora widow granny",
    "mr sir lord master monsieur uncle father brother king prince duke count baron earl signor "
    "herr senor don captain colonel major general admiral sergeant squire parson rev bishop",
)
_OTHER_TITLES = words("dr doctor professor inspector cousin st m old young little poor")
ROLES = _TITLES | _sexes(
    "woman girl wife daughter niece mamma mama ma'am maid maiden landlady hostess housekeeper "
    "governess grandmother grandmamma lass damsel bride ladyship nun heroine matron gentlewoman",
    "man boy husband son nephew papa gentleman lad fellow landlord host butler footman waiter "
    "grandfather grandpapa youth lordship priest monk vicar rector curate clergyman knight "
    "policeman coachman bridegroom",
)
_DETERMINERS = words("the a an his her my our their its this that another one")
_NOT_NAMES = words(
    "the a an his her my our their its this that these those it they we you there then here but "
    "and or so as at in on if when while with without after before for by from to of now yes no oh "
    "ah well what who why how where which all not nothing presently meanwhile however still yet "
    "again once thus some having being upon just even only perhaps one both every"
)
_ENDS_A_ROLE = words(
    "to in with at as who and of on from after when for by again very rather quite without but "
    "that which aloud had was now then once more still so"
)
# Every mark but the hyphen and the apostrophe parts two words.
_MARKS = bytes.maketrans(b'.,;:!?()[]"_*', b" " * 13)


class Person(NamedTuple):
    kind: Literal["name", "role", "pronoun", "narrator"]
    names: tuple[str, ...] = ()
    title: str = ""
    sex: Sex | None = None


def split_words(phrase: str) -> list[str]:
    plain = phrase.replace("--", " ").replace("—", " ").encode(errors="ignore")
    return plain.translate(_MARKS).decode().split()


def person_at(phrase: Sequence[str]) -> Person | None:
    """The person that a run of words begins with."""
    return _person_at(tuple(phrase[:5])) if phrase else None


@lru_cache(maxsize=1 << 14)
def _person_at(phrase: tuple[str, ...]) -> Person | None:
    first = phrase[0].lower()
    if first in ("he", "she"):
        return Person("pronoun", sex=PRONOUNS[first])
    if phrase[0] == "I":
        return Person("narrator")
    if first in _DETERMINERS:
        return _role(phrase[1:5])
    if first in _NOT_NAMES:
        return None
    if first in _OTHER_TITLES and len(phrase) > 1 and phrase[1][0].isupper():
        return _name(phrase[1:5])
    return _name(phrase[:5]) or (_role(phrase[:1]) if first in ROLES else None)


def _name(phrase: Sequence[str]) -> Person | None:
    names = []
    for n, word in enumerate(phrase):
        if word.endswith("'s"):  # "Jane's father"
            return _role(phrase[n + 1 :])
        if word[0].isupper() and word != "I":
            names.append(word.lower())
        elif not (names and word in ("de", "van", "von", "du")):
            break
    if not names:
        return None
    if len(names) > 1 and names[0] in _TITLES:
        return Person("name", tuple(names[1:]), names[0], _TITLES[names[0]])
    return Person("name", tuple(names), sex=ROLES.get(names[-1]) if len(names) == 1 else None)


def _role(phrase: Sequence[str]) -> Person | None:
    head = ""
    for n, word in enumerate(phrase):
        if word[0].isupper() and (named := _name(phrase[n:])):
            return named
        is_verb = head and (word.endswith(("ed", "ly", "ing")) or word == "said")
        if word in _ENDS_A_ROLE or is_verb:
            break
        head = word
    return Person("role", (head,), sex=ROLES.get(head)) if head else None


@lru_cache(maxsize=1 << 14)
def compare(a: Person | None, b: Person | None) -> Likeness:
    """Whether two mentions are of one person. "alike" and "unlike" are the less sure answers."""
    if a is None or b is None:
        return "unknown"
    if "narrator" in (a.kind, b.kind):
        return "same" if a.kind == b.kind else "different"
    if a.sex and b.sex and a.sex != b.sex:
        return "different"
    if "pronoun" in (a.kind, b.kind):
        return "alike" if a.sex == b.sex else "unknown"
    if a.title and b.title and a.title != b.title:
        return "different"
    if a.names == b.names and (a.title == b.title or "female" not in (a.sex, b.sex)):
        return "same"
    if not set(a.names).isdisjoint(b.names):
        return "alike"
    return "different" if a.kind == b.kind == "name" else "unlike"
