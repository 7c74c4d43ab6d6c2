"""What every reader gives: cases, their films and the findings on them. No pixels are held here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

KINDS = ("mass", "calcification", "distortion", "asymmetry", "other")
PATHOLOGIES = ("malignant", "benign", "benign_without_callback", "unproven")
VOLUMES = ("cancer", "benign", "benign_without_callback", "normal")  # the most severe first
Outline = np.ndarray  # a closed polygon's corners as rows of x, y, in pixels from the top left


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    number: int
    kinds: tuple[str, ...]  # of KINDS; a mass with calcifications has two
    pathology: str  # of PATHOLOGIES
    keywords: tuple[str, ...] = ()  # BI-RADS words, such as "margins: spiculated"
    assessment: int | None = None
    subtlety: int | None = None  # from 1 (subtle) to 5 (obvious)
    outline: Outline | None = None  # None where the collection gives no place
    cores: tuple[Outline, ...] = ()
    mask_files: tuple[str, ...] = ()  # CBIS-DDSM: the files among which the outline is found on import
    listed_as: int | None = None  # CBIS-DDSM: its number among the breast's findings of its kind
    split: str | None = None  # CBIS-DDSM: train or test

    @property
    def label(self) -> str | None:
        """The class of its ROI. An unproven finding has none."""
        return None if self.pathology == "unproven" else self.pathology.partition("_")[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Film:
    name: str
    side: str  # left or right
    view: str  # CC or MLO
    shape: tuple[int, int]  # rows, columns
    microns: float  # a pixel's width
    bits: int
    digitiser: str | None = None
    file: str | None = None  # None where the image is missing
    findings: tuple[Finding, ...] = ()
    mirrored: bool = False  # stored as seen from the back, with a left breast's chest wall on the right
    normal: bool = False  # known to be normal, which is more than having no finding


@dataclass(frozen=True, eq=False, kw_only=True)
class Case:
    name: str
    patient: str
    volume: str  # of VOLUMES, or "unknown"
    films: tuple[Film, ...]
    density: str | None = None  # ACR 1 to 4, or MIAS's word
    age: int | None = None
    date: str | None = None  # of the study, as year-month-day


@dataclass
class Index:
    """What a reader found in a folder."""

    cases: list[Case] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each names a file that could not be used
    notes: list[str] = field(default_factory=list)


def films_of(cases: list[Case]) -> Iterator[tuple[Case, Film]]:
    return ((case, film) for case in cases for film in case.films)


def volume_of(films: list[Film], stated: str | None = None) -> str:
    """The most severe of the findings and of the volume that the case was filed under."""
    found = {finding.pathology.replace("malignant", "cancer") for film in films for finding in film.findings}
    return next((volume for volume in VOLUMES if volume in found or volume == stated), "unknown")


def describe(case: Case, film: Film, finding: Finding | None) -> dict[str, Any]:
    """One row of a table. Without a finding, its columns are empty."""
    return {
        "case": case.name,
        "patient": case.patient,
        "film": film.name,
        "side": film.side,
        "view": film.view,
        "volume": case.volume,
        "digitiser": film.digitiser,
        "density": case.density,
        "age": case.age,
        "finding": finding and finding.number,
        "kind": finding and " and ".join(finding.kinds),
        "pathology": finding and finding.pathology,
        "assessment": finding and finding.assessment,
        "subtlety": finding and finding.subtlety,
        "keywords": finding and "; ".join(finding.keywords),
    }


def film_from_json(fields: dict[str, Any]) -> Film:
    findings = tuple(_finding_from_json(finding) for finding in fields["findings"])
    return replace(Film(**fields), shape=tuple(fields["shape"]), findings=findings)


def _finding_from_json(fields: dict[str, Any]) -> Finding:
    return replace(
        Finding(**fields),
        kinds=tuple(fields["kinds"]),
        keywords=tuple(fields["keywords"]),
        mask_files=tuple(fields["mask_files"]),
        outline=None if fields["outline"] is None else np.array(fields["outline"]),
        cores=tuple(np.array(core) for core in fields["cores"]),
    )


def keywords_of(aspect: str, words: str) -> list[str]:
    """DDSM joins BI-RADS words with hyphens: "OVAL-LOBULATED" gives "shape: oval" and "shape: lobulated"."""
    parts = words.strip().lower().replace("_", " ").split("-")
    return [f"{aspect}: {part}" for part in parts if part not in ("", "n/a")]
