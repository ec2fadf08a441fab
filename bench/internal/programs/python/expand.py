"""Applies a template to a file of columns, so that CRFsuite can be given the attributes ready-made."""

import itertools
import re
import unicodedata
from pathlib import Path

# A sentence has the columns of each token, and the last of those is the label.
Sentence = list[list[str]]

MACRO = re.compile(r"%([a-z]+)\[(-?\d+),(\d+)(?:,(\d+))?\]")


def read(path: str | Path) -> list[Sentence]:
    """Reads columns that spaces or tabs separate."""
    blocks = Path(path).read_text(encoding="utf-8").strip("\n").split("\n\n")
    return [[re.split("[ \t]", line) for line in block.split("\n")] for block in blocks]


def write_items(path: str, sentences: list[Sentence], attributes: list[list[list[str]]]) -> None:
    """Writes CRFsuite's format. There are attributes for each token of each sentence."""
    with open(path, "w", encoding="utf-8") as out:
        for sentence, items in zip(sentences, attributes, strict=True):
            for row, item in zip(sentence, items, strict=True):
                print(row[-1], *map(escape, item), sep="\t", file=out)
            print(file=out)


def escape(attribute: str) -> str:
    """Escapes colons, which would otherwise start the attribute's value, and backslashes."""
    return attribute.replace("\\", "\\\\").replace(":", "\\:")


def shape_of(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Lu":
        return "A"
    if category.startswith("L"):
        return "a"
    if category == "Nd":
        return "0"
    return character if character.isascii() else "u"


def apply(macro: str, text: str, length: int) -> str:
    """Returns what one of Trellis's macros makes of a column's text."""
    match macro:
        case "x":
            return text
        case "lower":
            return "".join(character.lower()[0] for character in text)
        case "shape":
            return "".join(symbol for symbol, _ in itertools.groupby(text, shape_of))
        case "prefix":
            return text[:length]
        case "suffix":
            return text[-length:]
    raise ValueError(f"there is no macro %{macro}")


def attribute(pattern: str, sentence: Sentence, t: int) -> str:
    """Replaces each macro in a line of a template, for the token at position t."""

    def replace(call: re.Match[str]) -> str:
        position = t + int(call[2])
        if position < 0:
            return f"_B{position}"
        if position >= len(sentence):
            return f"_B+{position - len(sentence) + 1}"
        return apply(call[1], sentence[position][int(call[3])], int(call[4] or 0))

    return MACRO.sub(replace, pattern)


def write(columns: str, template: str, path: str) -> None:
    """Writes the attributes that the template's U lines give a file of columns."""
    lines = Path(template).read_text(encoding="utf-8").split("\n")
    patterns = [line for line in lines if line.startswith("U")]

    def items(sentence: Sentence) -> list[list[str]]:
        return [[attribute(pattern, sentence, t) for pattern in patterns] for t in range(len(sentence))]

    sentences = read(columns)
    write_items(path, sentences, [items(sentence) for sentence in sentences])
