"""Indexes mini-MIAS: `Info.txt`, and a PGM file for each film."""

import re
from collections import defaultdict
from pathlib import Path

from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Case, Film, Finding, Index, volume_of
from mammobench.core.mammography.outlines import circle
from mammobench.core.mammography.pixels import shape_and_bits
from mammobench.core.words import plural

from .files import files_under, problem

_MICRONS = 200
_FILM = re.compile(r"mdb\d{3}")
_ROW = re.compile(
    r"mdb\d{3} (?P<tissue>[FGD]) (?:NORM|(?P<type>CALC|CIRC|SPIC|MISC|ARCH|ASYM) (?P<severity>[BM])"
    r"(?: (?P<x>\d+) (?P<y>\d+) (?P<radius>\d+)| \*.*)?)"
)
_TISSUES = {"F": "fatty", "G": "fatty-glandular", "D": "dense-glandular"}
_TYPES = {
    "CIRC": ("mass", ("margins: circumscribed",)),
    "SPIC": ("mass", ("margins: spiculated",)),
    "MISC": ("mass", ("margins: ill defined",)),
    "CALC": ("calcification", ()),
    "ARCH": ("distortion", ()),
    "ASYM": ("asymmetry", ()),
}


def index_mias(root: Path) -> Index:
    index = Index()
    files = files_under(root, index.problems)
    info = next((file for file in files if file.name.lower() == "info.txt"), None)
    if info is None:
        raise InputError(f"{root} holds no Info.txt. Give the folder of mini-MIAS, with its PGM files.")
    rows = defaultdict(list)
    for words in map(str.split, info.read_text(encoding="utf-8-sig", errors="replace").splitlines()):
        if words and _FILM.fullmatch(words[0]):
            rows[words[0]].append(" ".join(words))
    images = {file.stem.lower(): file for file in files if file.suffix.lower() == ".pgm"}
    pairs = defaultdict(list)
    tissues: dict[int, str] = {}
    for name, image in sorted(images.items()):
        try:
            film, tissue = _film(name, image, rows.get(name, []))
        except InputError as error:
            index.problems.append(problem(image, error))
            continue
        pair = (int(name[3:]) + 1) // 2  # films 2n - 1 and 2n are one woman's
        pairs[pair].append(film)
        tissues.setdefault(pair, tissue)
    for pair, films in pairs.items():
        name = f"mdb{2 * pair - 1:03}-{2 * pair:03}"
        volume = volume_of(films, "normal")
        index.cases.append(
            Case(name=name, patient=name, volume=volume, films=tuple(films), density=tissues[pair])
        )
    if absent := len(rows.keys() - images.keys()):
        index.notes.append(f"Info.txt lists {plural(absent, 'more film')} that the folder does not hold.")
    return index


def _film(name: str, image: Path, lines: list[str]) -> tuple[Film, str]:
    """The film, and its kind of tissue."""
    if not lines:
        raise InputError("Info.txt has no row for it")
    rows = []
    for line in dict.fromkeys(lines):
        if not (row := _ROW.fullmatch(line)):
            raise InputError(
                f"its row in Info.txt, '{line}', is not film, tissue, class, severity, x, y, radius"
            )
        rows.append(row)
    shape, bits = shape_and_bits(image)
    findings = tuple(_finding(number, row, shape[0]) for number, row in enumerate(rows, 1) if row["type"])
    film = Film(
        name=name,
        side="left" if int(name[3:]) % 2 else "right",  # by the films' own markers; the README swaps them
        mirrored=True,
        view="MLO",
        shape=shape,
        microns=_MICRONS,
        bits=bits,
        file=str(image),
        findings=findings,
        normal=not findings,
    )
    return film, _TISSUES[rows[0]["tissue"]]


def _finding(number: int, row: re.Match[str], height: int) -> Finding:
    kind, keywords = _TYPES[row["type"]]
    # MIAS counts y up from the bottom of the film.
    outline = circle(int(row["x"]), height - 1 - int(row["y"]), int(row["radius"])) if row["x"] else None
    pathology = "malignant" if row["severity"] == "M" else "benign"
    return Finding(number=number, kinds=(kind,), pathology=pathology, keywords=keywords, outline=outline)
