"""The conversations of one book, whether it is prose, a play or both."""

from collections.abc import Sequence

from cleaners.book import Kind, Paragraph
from cleaners.typography import lay_out_all
from corpus.dialogue.plays import find_scenes
from corpus.dialogue.prose import prose_conversations
from corpus.dialogue.turns import Turn

# Talk carries on past these. Any other paragraph that is not the author's text breaks it.
INTERRUPTIONS = frozenset({Kind.CAPTION, Kind.FOOTNOTE, Kind.SIDE_NOTE, Kind.FURNITURE})
SPOKEN_KINDS = frozenset({Kind.PROSE, Kind.DRAMA, Kind.VERSE, Kind.PREFACE})


def mine_book(paragraphs: Sequence[Paragraph]) -> list[list[Turn]]:
    """Takes paragraphs with straight quotes. An empty one stands for a heading or a cut."""
    staged: set[int] = set()
    conversations = []
    for scene, found in find_scenes(paragraphs):
        conversations += found
        staged.update(scene)
    prose = [p._replace(text="") if p.n in staged else p for p in paragraphs]
    conversations += prose_conversations(prose)
    conversations.sort(key=lambda turns: (turns[0].n, turns[0].start))
    turns = [turn for conversation in conversations for turn in conversation]
    texts = lay_out_all([turn.text.replace("_", "") for turn in turns], [False] * len(turns))
    for turn, text in zip(turns, texts, strict=True):
        turn.text = text
    return conversations
