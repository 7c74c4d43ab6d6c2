"""Which images a folder holds, with their classes and patients, and what is wrong with it."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from unicodedata import normalize

from mammobench.core.errors import InputError
from mammobench.core.words import some

from .images import looks_like_image
from .labels import ACCEPTED, LabelRow, class_of, read_labels

MAX_NAMED = 20
_LITTER = {".ds_store", "thumbs.db", "desktop.ini", "__macosx"}
_CBIS_PATIENT = re.compile(r"(?<![A-Za-z0-9])P_\d{5}(?!\d)")


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)  # relative POSIX paths, in case order
    labels: list[str] = field(default_factory=list)
    patients: list[str] | None = None
    problems: list[str] = field(default_factory=list)  # any of these stops the import
    notes: list[str] = field(default_factory=list)  # these only inform
    details: dict[str, list[str]] = field(default_factory=dict)  # the other columns of labels.csv


def list_rois(folder: Path) -> Listing:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the images.")
    files, subfolders, hidden = _walk(folder)
    table = next((file for file in files if file.lower() == "labels.csv"), None)
    if table:
        files.remove(table)
        listing, others = _from_rows(read_labels(folder / table), folder, files)
    else:
        listing, others = _from_subfolders(folder, files, subfolders)
    if left_out := others + hidden:
        listing.notes.append(f"Left out, as not images or hidden: {_some(left_out)}.")
    if not listing.problems:
        _check_classes(listing)
    listing.patients = listing.patients or _cbis_patients(listing.files)
    if table and listing.patients is None:
        listing.notes.append("labels.csv names no patients. If they are known, head their column 'patient'.")
    return listing


def list_unlabelled(folder: Path) -> Listing | None:
    """The images of a folder that has neither a labels.csv nor a class folder; else None."""
    files, subfolders, _ = _walk(folder)
    if "labels.csv" in map(str.lower, files) or any(
        class_of(posixpath.basename(each)) for each in subfolders
    ):
        return None
    images = [file for file in files if looks_like_image(folder / file)]
    return Listing(images, [""] * len(images), _cbis_patients(images)) if images else None


def _some(names: Iterable[str]) -> str:
    return some(names, MAX_NAMED)


def _walk(folder: Path) -> tuple[list[str], list[str], list[str]]:
    """The files, the subfolders and whatever is hidden, each sorted by path."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.")

    files, subfolders, hidden = [], [], []
    entered: dict[Path, str] = {}
    for place, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (first := entered.setdefault(Path(place).resolve(), place)) != place:
            raise InputError(f"{place} and {first} are the same folder. Remove the link.")
        here = PurePosixPath(Path(place).relative_to(folder).as_posix())
        hidden += [str(here / name) for name in folders + names if name[0] == "." and not _is_litter(name)]
        folders[:] = [name for name in folders if name[0] != "." and not _is_litter(name)]
        subfolders += [str(here / name) for name in folders]
        files += [str(here / name) for name in names if name[0] != "." and not _is_litter(name)]
    return sorted(files), sorted(subfolders), sorted(hidden)


def _is_litter(name: str) -> bool:
    return name.lower() in _LITTER or name.startswith("._")


def _from_subfolders(folder: Path, files: list[str], subfolders: list[str]) -> tuple[Listing, list[str]]:
    """A class folder may lie at any depth, as in train/benign. Also returns the files that are not images."""
    listing, others = Listing(), []
    unknown: Counter[str] = Counter()
    for file in files:
        parents = file.split("/")[:-1]
        classes = {name for part in parents if (name := class_of(part))}
        if classes & {"benign", "malignant"}:
            classes.discard("abnormal")
        if len(classes) == 1:
            listing.files.append(file)
            listing.labels.append(classes.pop())
        elif classes:
            listing.problems.append(f"{file} is in folders of two classes. Move it to one.")
        elif not looks_like_image(folder / file):
            others.append(file)
        elif parents:
            unknown["/".join(parents)] += 1
        else:
            listing.problems.append(f"{file} has no class. Move it to a class folder, or add a labels.csv.")
    if unknown:
        listing.problems.insert(0, _unknown_labels("folder names", unknown))
    filled = {str(parent) for file in files for parent in PurePosixPath(file).parents}
    for subfolder in subfolders:
        if class_of(posixpath.basename(subfolder)) and subfolder not in filled:
            listing.problems.append(f"The class folder {subfolder} is empty. Add images, or remove it.")
    return listing, others


def _from_rows(rows: list[LabelRow], folder: Path, files: list[str]) -> tuple[Listing, list[str]]:
    """Also returns the unlisted files that are not images."""
    listing = Listing()
    if unknown := Counter(row.label for row in rows if row.label and not class_of(row.label)):
        listing.problems.append(_unknown_labels("labels in labels.csv", unknown))
    on_disk = {normalize("NFC", file): file for file in files}  # macOS may store "é" as two characters
    first_lines: dict[str, int] = {}
    for row in rows:
        where, file = f"labels.csv, line {row.line}:", _relative(row.file, folder)
        if not row.file:
            listing.problems.append(f"{where} the file is blank. Fill it in, or remove the row.")
        elif file is None:
            listing.problems.append(f"{where} {row.file} is outside the folder. Give a path inside it.")
        elif (first := first_lines.setdefault(file, row.line)) != row.line:
            listing.problems.append(f"{where} {file} is listed twice, first on line {first}. Keep one row.")
        elif file not in on_disk:
            listing.problems.append(f"{where} {file} is missing. Add it, or remove the row.")
        else:
            listing.files.append(on_disk[file])
            listing.labels.append(class_of(row.label) or row.label)
            if not row.label:
                listing.problems.append(f"{where} {file} has no label. Fill it in.")
    _read_patients(rows, listing)
    filled = dict.fromkeys(name for row in rows for name, cell in row.details.items() if cell)
    listing.details = {name: [row.details.get(name, "") for row in rows] for name in filled}
    unlisted = [file for name, file in on_disk.items() if name not in first_lines]
    others = []
    for file in unlisted:
        if looks_like_image(folder / file):
            listing.problems.append(f"{file} is not in labels.csv. Add a row for it, or move it out.")
        else:
            others.append(file)
    return listing, others


def _relative(written: str, folder: Path) -> str | None:
    """The path as the walk spells it, or None if it leaves the folder."""
    path = posixpath.normpath(normalize("NFC", written).replace("\\", "/"))
    path = path.removeprefix(f"{folder.absolute().as_posix()}/")
    return None if PureWindowsPath(path).anchor or path.split("/")[0] == ".." else path


def _read_patients(rows: list[LabelRow], listing: Listing) -> None:
    if not any(row.patient for row in rows):
        return
    # Treating the blanks as one patient would lump them, and as one each could leak a patient across a split.
    if blank := [str(row.line) for row in rows if not row.patient]:
        listing.problems.append(
            f"labels.csv has no patient on line {_some(blank)}. Give every image a patient "
            "(a new id for a woman who has no other image), or remove the column."
        )
    spellings: dict[str, str] = {}
    listing.patients = [spellings.setdefault(row.patient.casefold(), row.patient) for row in rows]
    if merged := sorted({row.patient for row in rows} - set(listing.patients)):
        listing.notes.append(f"Patient ids that differ only in case count as one patient: {_some(merged)}.")


def _cbis_patients(files: list[str]) -> list[str] | None:
    found = [match[0] for file in files if (match := _CBIS_PATIENT.search(posixpath.basename(file)))]
    return found if len(found) == len(files) else None


def _unknown_labels(what: str, counts: Counter[str]) -> str:
    found = _some(f"'{label}' ({count:,})" for label, count in counts.most_common())
    return f"These {what} are not classes: {found}. The classes are {ACCEPTED}."


def _check_classes(listing: Listing) -> None:
    classes = set(listing.labels)
    if not classes:
        listing.problems.append(
            "It holds no labelled images. Put them in subfolders named normal, benign or malignant, "
            "or list them in a labels.csv with the columns file, label and patient."
        )
    elif not ({"benign", "malignant"} <= classes or classes > {"normal"}):
        empty = [name for name in ("normal", "benign", "malignant") if name not in classes]
        listing.problems.append(
            f"It has {' and '.join(sorted(classes))} images, but no {' or '.join(empty)} ones. "
            "A comparison needs benign and malignant, or normal and any other class."
        )
