"""What each cue adds to the log odds that a pair of speeches is a reply.

A logistic regression on four novels of the Project Dialogism Novel Corpus (Vishnubhotla, Hammond
and Hirst, 2022). `benchmarks/dialogue.py GOLD --fit` prints this table.
"""

WEIGHTS: dict[str, float] = {
    "a third speaker": -0.1,
    "actor above: another": -0.1,
    "actor above: first": 0.2,
    "actor above: someone": -0.1,
    "actor beside: another": 0.6,
    "actor beside: first": 0.5,
    "actor beside: someone": 1.0,
    "alternation: alike": 0.1,
    "alternation: different": 1.6,
    "alternation: same": -0.2,
    "alternation: unlike": 0.5,
    "any pair": 0.5,
    "both call one person": -2.0,
    "both long, and no tag": -1.2,
    "first asks, or is cut short": 0.3,
    "first calls a third": -1.2,
    "first calls the other": 0.5,
    "narration: a few lines": -0.1,
    "narration: a line": 0.0,
    "narration: more": -0.9,
    "narration: none": 1.5,
    "paragraph between": -0.7,
    "paragraph between, and no tag": -0.7,
    "reported speech": -0.6,
    "second calls a third": -0.3,
    "second calls the other": 1.2,
    "second goes on": -0.1,
    "second opens as an answer": 0.3,
    "second pauses": -0.6,
    "second replies": 0.0,
    "second turns to another": -1.3,
    "silence": -0.1,
    "tags: alike": -0.1,
    "tags: different": 2.1,
    "tags: same": -0.9,
    "tags: unlike": 0.4,
}
