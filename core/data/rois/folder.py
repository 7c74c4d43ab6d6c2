"""Which images a folder holds, with their classes and patients, and what is wrong with it."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path, PurePosixPath, PureWindowsPath
from unicodedata import normalize

from mammobench.core.errors import InputError
from mammobench.core.words import some

from . import dicom
from .images import looks_like_image
from .labels import ACCEPTED, LabelRow, class_of, loose_classes, read_labels, split_of
from .masks import is_drawn_or_blank, named_masks
from .patients import COLUMN, TAG, Clues

MAX_NAMED = 20
_LITTER = {".ds_store", "thumbs.db", "desktop.ini", "__macosx"}
_DOCUMENT = re.compile(
    r".*\.(json|xml|txt|csv|tsv|md|ya?ml|xlsx?|pdf|docx?|html?|log|ini)|(.*/)?DICOMDIR", re.I
)


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)  # relative POSIX paths, in case order
    labels: list[str] = field(default_factory=list)  # empty in a set that is only scored
    ids: dict[str, list[str]] = field(default_factory=dict)  # the patient column, and DICOM's PatientID
    problems: list[str] = field(default_factory=list)  # any of these stops the import
    notes: list[str] = field(default_factory=list)  # these only inform
    details: dict[str, list[str]] = field(default_factory=dict)  # the other columns of labels.csv
    masks: int = 0  # how many were left out

    @property
    def patients(self) -> list[str] | None:
        return Clues(self.files, self.labels, self.ids | self.details).patients().ids

    def without_masks(self, rows: Collection[int]) -> "Listing":
        def rest(cells: list[str]) -> list[str]:
            return [cell for row, cell in enumerate(cells) if row not in rows]

        ids, details = (
            {name: rest(cells) for name, cells in each.items()} for each in (self.ids, self.details)
        )
        files, labels, masks = rest(self.files), rest(self.labels), self.masks + len(rows)
        return replace(self, files=files, labels=labels, ids=ids, details=details, masks=masks)


def list_rois(folder: Path, group: str | None = None) -> Listing:
    """With a `group`, the patient column is not needed, and so may have gaps."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the images.")
    files, subfolders, hidden = _walk(folder)
    table = next((file for file in files if file.lower() == "labels.csv"), None)
    masks = named_masks([file for file in files if not _DOCUMENT.fullmatch(file)])
    if table:
        files.remove(table)
        rows = read_labels(folder / table)
        listing, others = _from_rows(rows, folder, files, masks)
        _read_patients(rows, listing, group)
    else:
        listing, others = _from_subfolders(folder, files, subfolders)
    if left_out := others + hidden:
        listing.notes.append(f"Left out, as not images or hidden: {_some(left_out)}.")
    if listing.problems:
        return listing
    listing = _completed(listing, folder, masks)
    _check_classes(listing)
    _name_splits(listing)
    if table and COLUMN not in listing.ids and group is None and not _has_patients(listing):
        listing.notes.append("labels.csv names no patients. If they are known, head their column 'patient'.")
    return listing


def list_unlabelled(folder: Path) -> Listing | None:
    """The images of a folder that has neither a labels.csv nor a class folder; else None."""
    files, subfolders, _ = _walk(folder)
    if "labels.csv" in map(str.lower, files) or loose_classes(map(posixpath.basename, subfolders)):
        return None
    images = [file for file in files if not _DOCUMENT.fullmatch(file) and looks_like_image(folder / file)]
    return _completed(Listing(images, [""] * len(images)), folder, named_masks(images)) if images else None


def _completed(listing: Listing, folder: Path, masks: set[str]) -> Listing:
    """Without the masks, and with the patients that DICOM files name."""
    listing = listing.without_masks({row for row, file in enumerate(listing.files) if file in masks})
    tags = [
        ""
        if file.lower().endswith((".png", ".jpg"))
        else str(dicom.header(folder / file, TAG).get(TAG) or "")
        for file in listing.files
    ]
    if any(tags):
        listing.ids[TAG] = tags
    return listing


def _has_patients(listing: Listing) -> bool:
    try:
        return listing.patients is not None
    except InputError:  # some of them, which is said when the set is made
        return True


def _name_splits(listing: Listing) -> None:
    splits = [split_of(posixpath.dirname(file)) or "" for file in listing.files]
    counts = Counter(filter(None, splits))
    if len(counts) < 2:
        return
    listing.details.setdefault("split", splits)
    held = ", ".join(f"{count:,} in {name}" for name, count in counts.most_common())
    listing.notes.append(
        f"The folders divide the images ({held}), as the column split records. They are pooled and "
        'split afresh, unless that division is kept with `split_by="split"`.'
    )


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
    names = set(map(posixpath.basename, subfolders))
    plain, loose = {name: found for name in names if (found := class_of(name))}, loose_classes(names)
    for file in files:
        parents = file.split("/")[:-1]
        classes = {plain[part] for part in parents if part in plain}
        classes = classes or set([loose[part] for part in parents if part in loose][-1:])
        if classes & {"benign", "malignant"}:
            classes.discard("abnormal")
        if _DOCUMENT.fullmatch(file) or not (classes or looks_like_image(folder / file)):
            others.append(file)
        elif len(classes) == 1:
            listing.files.append(file)
            listing.labels.append(classes.pop())
        elif classes:
            listing.problems.append(f"{file} is in folders of two classes. Move it to one.")
        elif is_drawn_or_blank(folder / file):
            listing.masks += 1
        elif parents:
            unknown["/".join(parents)] += 1
        else:
            listing.problems.append(f"{file} has no class. Move it to a class folder, or add a labels.csv.")
    _note_loose(listing, {name: loose[name] for name in loose.keys() - plain.keys()}, plain.values())
    if unknown:
        listing.problems.insert(0, _unknown_labels("folder names", unknown))
    filled = {str(parent) for file in files for parent in PurePosixPath(file).parents}
    for subfolder in subfolders:
        if class_of(posixpath.basename(subfolder)) and subfolder not in filled:
            listing.problems.append(f"The class folder {subfolder} is empty. Add images, or remove it.")
    return listing, others


def _note_loose(listing: Listing, loose: dict[str, str], plain: Iterable[str]) -> None:
    used = set(listing.labels) - set(plain)
    if read := [f"'{label}' as {name}" for label, name in sorted(loose.items()) if name in used]:
        listing.notes.append(f"Read {_some(read)}.")


def _from_rows(
    rows: list[LabelRow], folder: Path, files: list[str], masks: set[str]
) -> tuple[Listing, list[str]]:
    """Also returns the unlisted files that are not images."""
    listing, classes = Listing(), loose_classes(row.label for row in rows)
    if unknown := Counter(row.label for row in rows if row.label and row.label not in classes):
        listing.problems.append(_unknown_labels("labels in labels.csv", unknown))
    on_disk = {normalize("NFC", file): file for file in files}  # macOS may store "é" as two characters
    meant = _by_short_names(name for name, file in on_disk.items() if file not in masks)
    first_lines: dict[str, int] = {}
    for row in rows:
        where, file = f"labels.csv, line {row.line}:", _relative(row.file, folder)
        matches = [] if file is None or file in on_disk else meant.get(file.casefold(), [])
        file = matches[0] if len(matches) == 1 else file
        if not row.file:
            listing.problems.append(f"{where} the file is blank. Fill it in, or remove the row.")
        elif file is None:
            listing.problems.append(f"{where} {row.file} is outside the folder. Give a path inside it.")
        elif (first := first_lines.setdefault(file, row.line)) != row.line:
            listing.problems.append(f"{where} {file} is listed twice, first on line {first}. Keep one row.")
        elif len(matches) > 1:
            listing.problems.append(f"{where} {file} could be {_some(matches)}. Give its whole path.")
        elif file not in on_disk:
            listing.problems.append(f"{where} {file} is missing. Add it, or remove the row.")
        else:
            listing.files.append(on_disk[file])
            listing.labels.append(classes.get(row.label, row.label))
            if not row.label:
                listing.problems.append(f"{where} {file} has no label. Fill it in.")
    _note_loose(listing, {label: name for label, name in classes.items() if not class_of(label)}, ())
    filled = dict.fromkeys(name for row in rows for name, cell in row.details.items() if cell)
    listing.details = {name: [row.details.get(name, "") for row in rows] for name in filled}
    unlisted = [file for name, file in on_disk.items() if name not in first_lines]
    others = []
    for file in unlisted:
        if _DOCUMENT.fullmatch(file) or not looks_like_image(folder / file):
            others.append(file)
        elif file in masks or is_drawn_or_blank(folder / file):
            listing.masks += 1
        else:
            listing.problems.append(f"{file} is not in labels.csv. Add a row for it, or move it out.")
    return listing, others


def _by_short_names(files: Iterable[str]) -> dict[str, list[str]]:
    """The images that a row may mean when it leaves out the suffix or the folders, or differs in case."""
    meant = defaultdict(list)
    for file in filterfalse(_DOCUMENT.fullmatch, files):
        for whole in {file, posixpath.basename(file)}:
            for short in {whole, posixpath.splitext(whole)[0]}:
                meant[short.casefold()].append(file)
    return meant


def _relative(written: str, folder: Path) -> str | None:
    """The path as the walk spells it, or None if it leaves the folder."""
    path = posixpath.normpath(normalize("NFC", written).replace("\\", "/"))
    path = path.removeprefix(f"{folder.absolute().as_posix()}/")
    return None if PureWindowsPath(path).anchor or path.split("/")[0] == ".." else path


def _read_patients(rows: list[LabelRow], listing: Listing, group: str | None) -> None:
    if not any(row.patient for row in rows):
        return
    # Treating the blanks as one patient would lump them, and as one each could leak a patient across a split.
    if group is None and (blank := [str(row.line) for row in rows if not row.patient]):
        listing.problems.append(
            f"labels.csv has no patient on line {_some(blank)}. Give every image a patient "
            "(a new id for a woman who has no other image), or remove the column."
        )
    spellings: dict[str, str] = {}
    listing.ids[COLUMN] = [spellings.setdefault(row.patient.casefold(), row.patient) for row in rows]
    if merged := sorted({row.patient for row in rows} - set(listing.ids[COLUMN])):
        listing.notes.append(f"Patient ids that differ only in case count as one patient: {_some(merged)}.")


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
