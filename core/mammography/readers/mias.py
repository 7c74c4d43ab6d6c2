"""Fetches, unpacks and indexes mini-MIAS: `Info.txt`, and a PGM file for each film."""

import hashlib
import re
import tarfile
import zlib
from collections import defaultdict
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from mammobench.core.data.downloads import fetch
from mammobench.core.errors import InputError
from mammobench.core.mammography.cases import Case, Film, Finding, Index, volume_of
from mammobench.core.mammography.outlines import circle
from mammobench.core.mammography.pixels import shape_and_bits
from mammobench.core.storage import Area, publish, staging
from mammobench.core.words import Progress, plural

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
MIAS_URL = "http://peipa.essex.ac.uk/pix/mias/all-mias.tar.gz"
TERMS = (
    "mini-MIAS belongs to the Mammographic Image Analysis Society and is for research use only. It may not "
    "be rented, leased or sold, and a publication that uses it must cite it (Suckling et al., 1994). "
    "Installing it accepts the agreement in its Licence.txt."
)
_OTHER_ROUTE = "If you have the films, run: mammobench import mias PATH"
_KEPT = re.compile(r"mdb\d{3}\.pgm|info\.txt|licence\.txt|readme", re.IGNORECASE)
_MAX_UNPACKED = 1_000_000_000  # bytes; three times what the films take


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


def download_mias(progress: Progress | None = None, url: str | None = None) -> Path:
    """The folder of unpacked films. They are fetched only if it is not there yet."""
    target = Area.DOWNLOADS.folder / "mias"
    if not target.exists():
        with staging() as work:
            fetch(url or MIAS_URL, work / "archive", progress, _OTHER_ROUTE)
            _unpack(work / "archive", target, f"The download from {url or MIAS_URL}")
    return target


def unpack_mias(archive: Path) -> Path:
    """The folder with the films of an archive that the user has. It is kept, since exports read from it."""
    with archive.open("rb") as file:
        target = Area.DOWNLOADS.folder / f"mias-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"
    if not target.exists():
        _unpack(archive, target, str(archive))
    return target


def _unpack(archive: Path, target: Path, described: str) -> None:
    """Keeps the known files by their bare names, so that no entry chooses where it lands."""
    refusal = f"{described} is cut short, or is not the .tar.gz archive of mini-MIAS. {_OTHER_ROUTE}"
    with staging() as out:
        try:
            with tarfile.open(archive) as tar:
                size = 0
                for entry in tar:
                    if (size := size + entry.size) > _MAX_UNPACKED:
                        raise InputError(refusal)
                    name = PurePosixPath(entry.name).name
                    if entry.isfile() and _KEPT.fullmatch(name) and (content := tar.extractfile(entry)):
                        (out / name).write_bytes(content.read())
                tar.fileobj.read(2**20)  # gzip checks its checksum only at the very end
        except (tarfile.TarError, zlib.error, EOFError, BadGzipFile) as error:
            raise InputError(refusal) from error
        if not {".pgm", "info.txt"} <= {
            part.lower() for file in out.iterdir() for part in (file.name, file.suffix)
        }:
            raise InputError(refusal)
        publish(out, target)
