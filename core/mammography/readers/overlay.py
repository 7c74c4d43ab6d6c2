"""DDSM's OVERLAY files: a film's findings, with their outlines as chain codes."""

import re
from pathlib import Path

import numpy as np

from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import KINDS, PATHOLOGIES, Finding, Outline, keywords_of

_STEPS = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])
_CHAIN = re.compile(r"\b(BOUNDARY|CORE)\s+(-?\d{1,6})\s+(-?\d{1,6})\s([0-7\s]+)#")
_ASPECT = re.compile(r"\b(SHAPE|MARGINS|TYPE|DISTRIBUTION)[ \t]+(\S+)")


def read_overlay(path: Path) -> tuple[Finding, ...]:
    """Counts what is there, since TOTAL_ABNORMALITIES and TOTAL_OUTLINES are wrong in some real files."""
    blocks = re.split(r"\bABNORMALITY\s+\d+", path.read_text(encoding="latin-1"))[1:]
    if not blocks:
        raise InputError("it describes no ABNORMALITY")
    return tuple(_finding(number, block) for number, block in enumerate(blocks, 1))


def _finding(number: int, block: str) -> Finding:
    stated = re.search(r"\bPATHOLOGY[ \t]+(\S+)", block)
    if not stated or stated[1].lower() not in PATHOLOGIES:
        raise InputError(f"abnormality {number} has no PATHOLOGY among {', '.join(PATHOLOGIES).upper()}")
    chains = _CHAIN.findall(block)
    if [name for name, *_ in chains] != ["BOUNDARY"] + ["CORE"] * len(re.findall(r"\bCORE\b", block)):
        raise InputError(f"abnormality {number} has an outline that is missing, cut short or damaged")
    boundary, *cores = (_outline(int(x), int(y), codes) for _, x, y, codes in chains)
    types = [word.lower() for word in re.findall(r"\bLESION_TYPE[ \t]+(\w+)", block)]
    keywords = [
        word for aspect, words in _ASPECT.findall(block) for word in keywords_of(aspect.lower(), words)
    ]
    return Finding(
        number=number,
        kinds=tuple(kind for kind in KINDS if kind in types) or ("other",),
        pathology=stated[1].lower(),
        keywords=tuple(dict.fromkeys(keywords)),
        assessment=number_after("ASSESSMENT", block),
        subtlety=number_after("SUBTLETY", block) or None,
        outline=boundary,
        cores=tuple(cores),
    )


def number_after(key: str, text: str) -> int | None:
    found = re.search(rf"\b{key}[ \t]+(\d{{1,9}})\b", text)
    return int(found[1]) if found else None


def _outline(x: int, y: int, chain: str) -> Outline:
    """Keeps the corners only: the same polygon in a fraction of the points."""
    codes = np.array(list("".join(chain.split())), dtype=int)
    if len(codes) < 3:
        raise InputError("it has an outline of fewer than three steps")
    points = np.cumsum(np.vstack([(x, y), _STEPS[codes]]), axis=0)
    return points[np.r_[True, codes[1:] != codes[:-1], True]]
