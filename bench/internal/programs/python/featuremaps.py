"""Serves a model from feature maps, as users of sklearn-crfsuite do. parts/featuremaps.go makes the same maps in Go."""

import functools
import time

import pycrfsuite

import crfsuite_peer
import expand

# A sentence has a word, its class and its label in each row.
Sentence = list[list[str]]
Features = dict[str, str | float | bool]


def features(sentence: Sentence, t: int) -> Features:
    """Returns the feature map of item t."""
    word, tag, _ = sentence[t]
    found: Features = {
        "bias": 1.0,
        "word.lower": word.lower(),
        "word[-3:]": word[-3:],
        "word[-2:]": word[-2:],
        "word.isupper": word.isupper(),
        "word.iscapital": word[0].isupper(),
        "word.isdigit": word.isdigit(),
        "tag": tag,
        "tag[:2]": tag[:2],
    }

    if t > 0:
        word, tag, _ = sentence[t - 1]
        found["-1:word.lower"] = word.lower()
        found["-1:word.isupper"] = word.isupper()
        found["-1:word.iscapital"] = word[0].isupper()
        found["-1:tag"] = tag
        found["-1:tag[:2]"] = tag[:2]
    else:
        found["BOS"] = True

    if t < len(sentence) - 1:
        word, tag, _ = sentence[t + 1]
        found["+1:word.lower"] = word.lower()
        found["+1:word.isupper"] = word.isupper()
        found["+1:word.iscapital"] = word[0].isupper()
        found["+1:tag"] = tag
        found["+1:tag[:2]"] = tag[:2]
    else:
        found["EOS"] = True
    return found


def maps(sentence: Sentence) -> list[Features]:
    return [features(sentence, t) for t in range(len(sentence))]


@functools.cache
def read(data: str, class_column: int) -> list[Sentence]:
    """Reads a file of columns, only once."""
    return [[[row[0], row[class_column], row[-1]] for row in rows] for rows in expand.read(data)]


def train(data: str, class_column: int, model: str, iterations: int) -> None:
    """Trains a model with CRFsuite, and saves it."""
    trainer = pycrfsuite.Trainer(params={"max_iterations": iterations}, verbose=False)
    for sentence in read(data, class_column):
        trainer.append(maps(sentence), [row[-1] for row in sentence])
    trainer.train(model)


def tag(data: str, class_column: int, model: str) -> list[list[str]]:
    """Builds the maps of every sentence, and returns its labels."""
    tagger = crfsuite_peer.open_tagger(model)
    return [tagger.tag(maps(sentence)) for sentence in read(data, class_column)]


def tagging(data: str, class_column: int, model: str) -> float:
    """Returns the seconds that tag takes, which must have been called before."""
    began = time.perf_counter()
    tag(data, class_column, model)
    return time.perf_counter() - began
