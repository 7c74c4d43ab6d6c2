"""Tells a row of names from the rows of units, types and descriptions that stand beside it."""

import re
from collections.abc import Sequence

from .table import BLANKS

_UNIT = (
    r"%|°c?|[mcµμun]m[²³23]?|[kmµμn]?g|[mdµμ]?l|cc|m?s|sec|min|h|yr?s?|years?|months?|weeks?|days?|hu|px|kpa"
    r"|mmhg|a\.?u\.?|units?|pixels?|count|\w{1,6}/\w{1,4}|[(\[].*[)\]]|\{.*\}|[dmy]{2,4}([-/.][dmy]{2,4})+"
)
_TYPE = (
    r"id|u?(int|float)\d*|integer|double|real|decimal|num(ber|eric(al)?)?|continuous|discrete|string|str|text"
    r"|ch(a?r|aracter)|object|factor|categor(y|ical)|nominal|ordinal|binary|bool(ean)?|date(time)?|<\w+>"
)
_ANNOTATION = re.compile(rf"#?({_UNIT}|{_TYPE})", re.IGNORECASE)
_FAMILIAR = re.compile(r"^(patient|subject|sample|diagnosis|outcome|class|label)$|(^|_)id$", re.IGNORECASE)
_SAMPLE_CELLS = 200


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in BLANKS]


def is_annotation(cells: Sequence[str]) -> bool:
    """Whether the row is mostly units or types. One with a measurement is a case."""
    filled = _filled(cells[:_SAMPLE_CELLS])
    if any(re.fullmatch(r"[-+.,\d]+", cell) and cell != "1" for cell in filled):  # 1 is a ratio's unit
        return False
    known = [cell for cell in filled if _ANNOTATION.fullmatch(cell)]
    # Letters alone, as in L, Y and G, may be a case's categories.
    return len(known) * 2 > len(filled) and any(len(cell) > 1 or cell == "%" for cell in known)


def name_rank(cells: Sequence[str], is_comment: bool) -> tuple[bool, int, bool, int, int]:
    """The greater, the likelier to be the names. They all differ, and are briefer than descriptions."""
    filled = _filled(cells)
    words = sum(len(cell.split()) for cell in filled)
    familiar = sum(bool(_FAMILIAR.search(cell)) for cell in filled)
    return not is_annotation(cells), len(set(filled)), not is_comment, familiar, -words
