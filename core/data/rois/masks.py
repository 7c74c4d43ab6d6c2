"""Tells masks from cases. A mask shows a reader's outline, so a method that saw it would learn the reader."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from mammobench.core.errors import InputError
from mammobench.core.words import plural

from .images import read_roi

NOT_A_CASE = "an outline of a finding is not a case."
_MASK = {"mask", "masks"}
_MARKING = re.compile(
    r"(seg|segmentation|gt|groundtruth|annotation|label|outline|contour|overlay)s?|annotated"
)
_PLAIN = {"image", "images", "img", "imgs"}


def named_masks(files: Sequence[str]) -> set[str]:
    """Those called a mask, and those with a word like overlay that lie beside an image without it.

    A word that every path has only describes the set.
    """
    words = {file: _words(file) for file in files}
    distinct = set().union(*words.values())
    telling = {word for word in distinct if word in _MASK or _MARKING.fullmatch(word)}
    telling = {word for word in telling if not all(word in each for each in words.values())}
    marked = {file for file in files if not telling.isdisjoint(words[file])}
    if not marked:
        return marked
    ignored = telling | _PLAIN
    bare = {file: tuple(word for word in words[file] if word not in ignored) for file in files}
    images = {bare[file] for file in files if file not in marked}
    return {file for file in marked if bare[file] in images or _MASK & telling & {*words[file]}}


def _words(file: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", posixpath.splitext(file)[0]).lower()
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"ground[ _-]truth", "groundtruth", spaced))


def drawn_masks(labels: Sequence[str], drawn: Collection[int]) -> set[int]:
    """The rows that are a few flat tones, if they lie among pictures. Else the set is one of shapes."""
    counts, among = Counter(labels), Counter(labels[row] for row in drawn)
    return set(drawn) if all(count < counts[label] for label, count in among.items()) else set()


def is_drawn_or_blank(path: Path) -> bool:
    try:
        roi = read_roi(path)
    except InputError:
        return False
    return roi.is_drawn or not roi.pixels.any()


def note_on(count: int) -> str:
    return f"Left out {plural(count, 'mask')}: {NOT_A_CASE}"
