"""Has the CoNLL-2000 chunking data, with the 19 templates that are usual for it."""

import sys
from pathlib import Path

import expand

# These are the columns of the data that come before the label: the word, and its part of speech.
WORD = 0
TAG = 1

PREFIXES = {WORD: "w", TAG: "p"}

# A template joins the cells of one column at some offsets from the item.
WORD_OFFSETS = [[-2], [-1], [0], [1], [2], [-1, 0], [0, 1]]
TAG_OFFSETS = [[-2], [-1], [0], [1], [2], [-2, -1], [-1, 0], [0, 1], [1, 2], [-2, -1, 0], [-1, 0, 1], [0, 1, 2]]
TEMPLATES = [(WORD, offsets) for offsets in WORD_OFFSETS] + [(TAG, offsets) for offsets in TAG_OFFSETS]


def attributes(rows: list[list[str]], t: int) -> list[str]:
    """Returns the attributes of item t of a sentence. A template that reaches outside the sentence gives none."""
    found = []
    for column, offsets in TEMPLATES:
        first = offsets[0]
        last = offsets[-1]
        if t + first < 0 or t + last >= len(rows):
            continue
        cells = "|".join(rows[t + offset][column] for offset in offsets)
        found.append(f"{PREFIXES[column]}[{first},{last}]={cells}")

    if t == 0:
        found.append("__BOS__")
    if t == len(rows) - 1:
        found.append("__EOS__")
    return found


def columns(split: str) -> str:
    """Returns the path of the "train" or "test" split, which the conda package nltk_data holds."""
    return str(Path(sys.prefix, "lib", "nltk_data", "corpora", "conll2000", split + ".txt"))


def write(split: str, path: str) -> None:
    """Writes a split in CRFsuite's format."""
    sentences = expand.read(columns(split))
    expand.write_items(path, sentences, [[attributes(rows, t) for t in range(len(rows))] for rows in sentences])


def write_template(path: str) -> None:
    """Writes the templates in the syntax of CRF++."""
    with open(path, "w", encoding="utf-8") as out:
        for number, (column, offsets) in enumerate(TEMPLATES):
            cells = "/".join(f"%x[{offset},{column}]" for offset in offsets)
            print(f"U{number:02}:{cells}", file=out)
        print("B", file=out)
