"""Values that stand for a gap: those that the user names, and codes such as 999."""

import re
from collections.abc import Sequence

import numpy as np

from mammobench.core.words import spell

from .numbers import parse_cells
from .table import Column, key_of

_CODE = re.compile(r"-?(9{2,}[6-8]?(\.9+)?|8{2,}|7{2,}|6{3,}|9[78])|-[1789]|9|-?9\.9+|-32768")
_WIDE = 500  # columns. Among more, such as counts of genes, some end in 9 or 99 by chance.
_FEW = 10


def named_gaps(column: Column, na: Sequence[str], numbers_too: bool) -> np.ndarray:
    """Which cells hold one of the values. 999 is also 999.0."""
    keys = {key_of(value) for value in na}
    found = np.isin(column.numbers, parse_cells({"na": na})[0].present) & ~column.censored & numbers_too
    if column.words.any() or column.censored.any() or keys & {"none", "unknown", "missing"}:
        labels = column.labels(())
        is_named = np.array([key_of(name) in keys for name in labels.names] + [False])[labels.codes]
        found |= is_named & (np.isnan(column.numbers) | column.censored)
    return found


def may_hold_codes(column: Column) -> bool:
    return any(end % 1 == 0 or abs(end) > 9 for end in column.span if _CODE.fullmatch(spell(end)))


def missing_codes(values: np.ndarray, columns: int) -> list[float]:
    """Numbers such as 999 or -99 that lie at an end of a column, and apart from all its other values."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low, high = 0, len(distinct)
    while low < high and distinct[low] < 0 and _CODE.fullmatch(spell(distinct[low])):
        low += 1
    while low < high and distinct[high - 1] > 0 and _CODE.fullmatch(spell(distinct[high - 1])):
        high -= 1

    def first_apart(places: range, rest: np.ndarray) -> list[float]:
        """From the inside out. A 9 or a 99 that is not apart is a measurement, and widens the rest."""
        for at, place in enumerate(places):
            if len(rest) > 1 and _is_apart(distinct[place], counts[place], rest, columns > _WIDE):
                return distinct[list(places[at:])].tolist()
            rest = np.sort(np.append(rest, distinct[place]))
        return []

    rest = distinct[low:high]
    return sorted(first_apart(range(low - 1, -1, -1), rest) + first_apart(range(high, len(distinct)), rest))


def _is_apart(code: float, count: int, rest: np.ndarray, is_wide: bool) -> bool:
    gap, spread = max(code - rest[-1], rest[0] - code), rest[-1] - rest[0]
    if abs(code) > 100:  # No measurement lands on 999 again and again, with nothing near.
        return gap > spread or (count > 2 and (code < 0 <= rest[0] or gap > np.diff(rest).max()))
    if code < -1:
        return rest[0] >= 0 or (gap > spread and count > 1)
    if is_wide or count < 2:
        return not is_wide and code > 90 and gap > 2 * spread
    if code == -1:  # Beside 0 and 1, it is a loss or a fall.
        return rest[0] >= 1 or (rest[0] >= 0 and len(rest) > _FEW and bool((rest % 1).any()))
    return gap > spread or (code > 90 and count > 2 and gap > max(np.diff(rest).max(), spread / _FEW))
