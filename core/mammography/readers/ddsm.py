"""Indexes DDSM: a case is an `.ics` file with an LJPEG, and perhaps an OVERLAY, for each view."""

import re
from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np

from mammobench.core.errors import InputError
from mammobench.core.mammography import digitisers
from mammobench.core.mammography.cases import (
    KINDS,
    PATHOLOGIES,
    Case,
    Film,
    Finding,
    Index,
    Outline,
    films_of,
    keywords_of,
    volume_of,
)
from mammobench.core.words import plural, some

from .files import files_under, problem

_CASE = re.compile(r"([A-Z])[-_](\d+)[-_](\d+)")
_VIEW = re.compile(
    r"\b(LEFT|RIGHT)_(CC|MLO)\s+LINES\s+([1-9]\d*)\s+PIXELS_PER_LINE\s+([1-9]\d*)\s+"
    r"BITS_PER_PIXEL\s+(12|16)\s+RESOLUTION\s+([1-9]\d*(?:\.\d+)?)\s+(OVERLAY|NON_OVERLAY)\b"
)
_VOLUME_FOLDER = re.compile(r"(normal|cancer|benign|benign_without_callback|bwc)s?(_\d+)?")
Copy = tuple[Case, list[str]]  # a case as one folder holds it, and the problems there
# A chain code's steps in x and y: 0 is up, and the rest go clockwise.
_STEPS = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])
_CHAIN = re.compile(r"\b(BOUNDARY|CORE)\s+(-?\d{1,6})\s+(-?\d{1,6})\s([0-7\s]+)#")
_ASPECT = re.compile(r"\b(SHAPE|MARGINS|TYPE|DISTRIBUTION)[ \t]+(\S+)")


def index_ddsm(root: Path) -> Index:
    index = Index()
    files = files_under(root, index.problems)
    unclaimed = {
        (file.parent, file.name.upper()): file
        for file in files
        if file.suffix.upper() in (".LJPEG", ".OVERLAY")
    }
    copies: dict[str, list[Copy]] = defaultdict(list)  # the BCRP volumes repeat cases of the others
    for ics in (file for file in files if file.suffix.lower() == ".ics"):
        try:
            case, problems = _read_case(ics, unclaimed)
        except (InputError, OSError) as error:
            index.problems.append(problem(ics, error))
        else:
            copies[case.name].append((case, problems))
    if not copies and not index.problems:
        raise InputError(f"{root} holds no .ics file. Give a folder with DDSM's case folders in it.")
    for name in sorted(copies):
        case, problems = max(copies[name], key=_completeness)
        index.problems += problems
        if case.films:
            index.cases.append(case)
    if repeated := sorted(name for name in copies if len(copies[name]) > 1):
        index.notes.append(
            f"Of cases that are there twice, the more complete copy was kept: {some(repeated)}."
        )
    index.problems += [
        f"{file.name} in {file.parent.name} was left out: no readable .ics file in that folder lists it."
        for file in unclaimed.values()
    ]
    if absent := sum(film.file is None for _, film in films_of(index.cases)):
        index.notes.append(
            f"{plural(absent, 'film has', 'films have')} no LJPEG file, and so no image or ROI."
        )
    return index


def _completeness(copy: Copy) -> tuple[int, int]:
    films = copy[0].films
    return sum(film.file is not None for film in films), len(films)


def _read_case(ics: Path, unclaimed: dict[tuple[Path, str], Path]) -> Copy:
    """Takes the files that the `.ics` lists out of `unclaimed`. Real folders hold stray OVERLAY copies."""
    text = ics.read_text(encoding="latin-1")
    if not (parts := _CASE.fullmatch(ics.stem.upper())):
        raise InputError("its name is not a DDSM case's, such as A-1048-1.ics")
    name, digitiser = "_".join(parts.groups()), _digitiser(text, parts[1])
    views = {view[:2]: view for view in _VIEW.findall(text)}.values()
    if not views or len(views) != len(re.findall(r"\b(?:LEFT|RIGHT)_", text)):
        raise InputError("its list of views is missing or damaged")
    filed = _filed_under(ics)
    normal = filed in (None, "normal") and all(view[-1] == "NON_OVERLAY" for view in views)
    films, problems = [], []
    for side, view, rows, columns, bits, microns, marked in views:
        film = f"{name}.{side}_{view}"
        image, overlay = unclaimed.pop((ics.parent, f"{film}.LJPEG"), None), ics.with_name(f"{film}.OVERLAY")
        try:
            findings = (
                read_overlay(unclaimed.pop((ics.parent, overlay.name), overlay))
                if marked == "OVERLAY"
                else ()
            )
        except (InputError, OSError) as error:
            # Without its findings, the film would pass for one that has none.
            problems.append(f"{problem(overlay, error)} Its film was left out.")
            continue
        films.append(
            Film(
                name=film,
                side=side.lower(),
                view=view,
                shape=(int(rows), int(columns)),
                microns=float(microns),
                bits=int(bits),
                digitiser=digitiser,
                file=str(image) if image else None,
                findings=findings,
                normal=normal,
            )
        )
    density = _number_after("DENSITY", text)
    case = Case(
        name=name,
        patient=f"{parts[1]}_{parts[2]}",  # numbers repeat across the prefixes
        volume="normal" if normal else volume_of(films, None if filed == "normal" else filed),
        films=tuple(films),
        density=str(density) if density else None,
        age=_number_after("PATIENT_AGE", text) or None,
        date=_study_date(text),
    )
    return case, problems


def _digitiser(text: str, prefix: str) -> str:
    stated = re.search(r"\bDIGITIZER[ \t]+(\S+)", text)
    match stated and stated[1], prefix:
        case "DBA", _:
            return digitisers.DBA
        case "LUMISYS", _:
            return digitisers.LUMISYS
        case "HOWTEK", "A":
            return digitisers.HOWTEK_960
        case "HOWTEK", "D":
            return digitisers.HOWTEK_850
    raise InputError("its DIGITIZER is not DBA, LUMISYS, or HOWTEK in a case that starts with A or D")


def _filed_under(ics: Path) -> str | None:
    """The volume type in a path such as cancers/cancer_01/case0001/C-0001-1.ics."""
    for folder in ics.parents[:3]:
        if found := _VOLUME_FOLDER.fullmatch(folder.name.lower()):
            return found[1].replace("bwc", "benign_without_callback")
    return None


def _study_date(text: str) -> str | None:
    found = re.search(r"\bDATE_OF_STUDY +(\d\d?) +(\d\d?) +(\d{4})\b", text)
    try:
        return date(int(found[3]), int(found[2]), int(found[1])).isoformat() if found else None
    except ValueError:
        return None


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
        assessment=_number_after("ASSESSMENT", block),
        subtlety=_number_after("SUBTLETY", block) or None,
        outline=boundary,
        cores=tuple(cores),
    )


def _number_after(key: str, text: str) -> int | None:
    found = re.search(rf"\b{key}[ \t]+(\d{{1,9}})\b", text)
    return int(found[1]) if found else None


def _outline(x: int, y: int, chain: str) -> Outline:
    """Keeps the corners only: the same polygon in a fraction of the points."""
    codes = np.array(list("".join(chain.split())), dtype=int)
    if len(codes) < 3:
        raise InputError("it has an outline of fewer than three steps")
    points = np.cumsum(np.vstack([(x, y), _STEPS[codes]]), axis=0)
    return points[np.r_[True, codes[1:] != codes[:-1], True]]
