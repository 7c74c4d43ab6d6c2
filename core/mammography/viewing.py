"""What the case browser shows: the cases that fit a search, their films as pictures, and their tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .cases import Case, Film, Finding, describe
from .ingest.pieces import PREVIEW_MICRONS
from .ingest.stored import Collection
from .outlines import centre_and_width
from .pixels import read_brightness, to_8_bits

Box = tuple[int, int, int, int]  # left, top, right and bottom, in a film's pixels
_CLOSE_UP = 2  # in widths of the finding
_SMALLEST_MM = 40
CASE_FIELDS = ("volume", "density", "digitiser")
FINDING_FIELDS = ("kind", "pathology", "assessment", "subtlety", "keywords")
Query = Mapping[str, Sequence[str]]  # the chosen values of each field; none means any


@dataclass(frozen=True, eq=False)
class Picture:
    film: str
    box: Box
    pixels: np.ndarray  # uint8, at any resolution


def hung(case: Case) -> list[Film]:
    """In the order of a light box: each view's right and left breast back to back."""
    return sorted(case.films, key=lambda film: (film.view, (film.side == "left") != film.mirrored))


def title(film: Film) -> str:
    return f"{film.side.capitalize()} {film.view}"


def whole(film: Film) -> Box:
    return 0, 0, film.shape[1], film.shape[0]


def previews(collection: Collection, case: Case) -> list[Picture]:
    films = [film for film in case.films if film.name in collection.pieces]
    return [Picture(film.name, whole(film), collection.preview(film.name)) for film in films]


def box_around(film: Film, finding: Finding) -> Box:
    assert finding.outline is not None
    (x, y), width = centre_and_width(finding.outline, film.shape)
    half = max(_CLOSE_UP * width, 1000 * _SMALLEST_MM / film.microns) / 2
    return round(x - half), round(y - half), round(x + half), round(y + half)


def close_up(film: Film, box: Box) -> list[Picture]:
    """That part at the film's full resolution, read from its file, unless the preview serves as well."""
    if film.microns >= PREVIEW_MICRONS or box == whole(film):
        return []
    aside = (box[2] - box[0]) * np.array([-1, 0, 1, 0])  # a screen is wider than the square
    left, top, right, bottom = map(int, np.clip(box + aside, 0, film.shape[::-1] * 2))
    pixels = to_8_bits(read_brightness(film)[top:bottom, left:right])
    return [Picture(film.name, (left, top, right, bottom), pixels)]


def windowed(pixels: np.ndarray, black: float, white: float) -> np.ndarray:
    """Stretches the brightness between two shares of the full range over all the greys."""
    shares = (np.arange(256) / 255 - black) / max(white - black, 1 / 255)
    return (255 * shares.clip(0, 1)).round().astype(np.uint8)[pixels]


def marks_table(case: Case, prompts: pd.DataFrame) -> pd.DataFrame:
    """All that is drawn on a case's films: the outlines' corners, then the prompts."""
    rows = [
        (film.name, "core" if number else "outline", finding.number, x, y)
        for film in case.films
        for finding in film.findings
        for number, outline in enumerate((finding.outline, *finding.cores))
        for x, y in (() if outline is None else outline)
    ]
    corners = pd.DataFrame(rows, columns=["film", "mark", "finding", "x", "y"])
    return pd.concat([corners, prompts.assign(mark="prompt")], ignore_index=True)


def findings_table(cases: list[Case]) -> pd.DataFrame:
    """A row for each finding, and one for each case that has none."""
    rows = []
    for case in cases:
        found = [describe(case, film, finding) for film in hung(case) for finding in film.findings]
        rows += found or [describe(case, case.films[0], None) | dict.fromkeys(("film", "side", "view"))]
    return pd.DataFrame(rows).convert_dtypes()


def choices(cases: list[Case]) -> dict[str, list[str]]:
    """The values that occur, for each field that has any."""
    found: dict[str, set[str]] = {field: set() for field in CASE_FIELDS + FINDING_FIELDS}
    for case in cases:
        for values in (_case_values(case), *map(_finding_values, _findings(case))):
            for field, held in values.items():
                found[field] |= held
    return {field: sorted(values) for field, values in found.items() if values}


def search(cases: list[Case], query: Query) -> list[Case]:
    """One finding must fit all the finding fields: any chosen value of each, and every chosen keyword."""
    about_findings = any(query.get(field) for field in FINDING_FIELDS)
    return [
        case
        for case in cases
        if _fits(_case_values(case), query)
        and (not about_findings or any(finding_fits(one, query) for one in _findings(case)))
    ]


def finding_fits(finding: Finding, query: Query) -> bool:
    return _fits(_finding_values(finding), query)


def _fits(values: dict[str, set[str]], query: Query) -> bool:
    return all(
        held.issuperset(chosen) if field == "keywords" else not held.isdisjoint(chosen)
        for field, held in values.items()
        if (chosen := query.get(field))
    )


def _findings(case: Case) -> list[Finding]:
    return [finding for film in case.films for finding in film.findings]


def _case_values(case: Case) -> dict[str, set[str]]:
    digitisers = [film.digitiser for film in case.films]
    return {"volume": _words(case.volume), "density": _words(case.density), "digitiser": _words(*digitisers)}


def _finding_values(finding: Finding) -> dict[str, set[str]]:
    return {
        "kind": _words(*finding.kinds),
        "pathology": _words(finding.pathology),
        "assessment": _words(finding.assessment),
        "subtlety": _words(finding.subtlety),
        "keywords": _words(*finding.keywords),
    }


def _words(*values: str | int | None) -> set[str]:
    return {str(value).replace("_", " ") for value in values if value is not None}
