"""Sets of ROIs from the user's folders: imported for good, or opened where they lie."""

import csv
import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.stored_names import TABLE_MANIFEST, check_spelling, name_from
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.storage import Area, staging, withdrawn
from mammobench.core.words import Progress

from .folder import Listing, list_rois, list_unlabelled
from .stack import stack_rois
from .stored import MANIFEST, RoiSet, publish_set, read_set, scratch_set

CBIS_NAME = "cbis-masses"
CBIS_DIGEST = "78b6ae6bc64af904991e19b67a514bd9370015b2dd44f39fb63677aa9a00da40"  # its `content_digest`
CBIS_CREDIT = (
    "Masses from CBIS-DDSM (Lee, Gimenez, Hoogi and Rubin; The Cancer Imaging Archive), "
    "licensed CC BY 3.0. Crops by Osuala et al., 2024."
)
# From CBIS-DDSM's case descriptions, under the same licence: a row for each of those masses, in their order.
CBIS_COLUMNS = Path(__file__).with_name("cbis_masses.csv")
_READER_VERSION = 2  # Raise it when a file would give other pixels, so that opened folders are read again.


def import_rois(
    folder: Path | str, name: str | None = None, progress: Progress | None = None, group: str | None = None
) -> RoiSet:
    """Stores a folder's ROIs under `name`, by default the folder's own. The folder is not needed again."""
    folder = Path(folder)
    listing = list_rois(folder, group)
    if name is None:
        name = name_from(folder.resolve().name)
    check_name(name)
    with staging() as out:
        return keep(stack_rois(folder, listing, name, out, progress, group).regrouped())


def keep(staged: RoiSet) -> RoiSet:
    """Stores a staged set for good, unless its name is taken by other content."""
    _check_not_a_table(staged.name)
    staged = _credited(staged)
    stored = publish_set(staged, Area.DATASETS.folder / staged.name)
    if stored.content_digest != staged.content_digest or stored.patients not in (None, staged.patients):
        raise InputError(
            f"The name '{staged.name}' is taken by a set with other images, labels or patients. "
            f"Choose another with `name=`, or delete {stored.folder} to replace it."
        )
    # The same images, renamed or described anew.
    if staged.folder.exists():
        (staged.folder / MANIFEST).replace(stored.folder / MANIFEST)
    return _read(stored.name)


def supersede(name: str, staged: RoiSet | None) -> None:
    """Puts a staged set, or nothing, in the place of whatever is stored under `name`."""
    with withdrawn(target := Area.DATASETS.folder / name):
        if staged:
            publish_set(staged, target)


def imported_names() -> list[str]:
    """Every stored set, whether or not it can be opened."""
    return Area.DATASETS.names(MANIFEST)


def imported_set(name: str) -> RoiSet:
    """Raises `InputError`, with the fix, if the set is damaged or from a newer release."""
    if name not in (names := imported_names()):
        raise unknown_name("imported ROI set", name, names)
    return _read(name)


def imported_sets() -> list[RoiSet]:
    """The stored sets that open. For any other of `imported_names`, `imported_set` says what is wrong."""
    sets = []
    for name in imported_names():
        with suppress(InputError):
            sets.append(_read(name))
    return sets


def open_folder(folder: Path | str, progress: Progress | None = None, group: str | None = None) -> RoiSet:
    """A folder's ROIs as they are now. They are decoded again only if a byte of them has changed."""
    return _opened(Path(folder), list_rois(Path(folder), group), progress, group)


def unlabelled(folder: Path, like: Dataset, progress: Progress | None) -> Dataset | None:
    """ROIs with no outcomes, to be scored but not learned from. None if the folder gives classes."""
    listing = list_unlabelled(folder)
    return None if listing is None else _opened(folder, listing, progress, None).unlabelled(like)


def _opened(folder: Path, listing: Listing, progress: Progress | None, group: str | None) -> RoiSet:
    name, key = folder.resolve().name, _fingerprint(folder, listing, group)

    def make(out: Path) -> RoiSet:
        rois = stack_rois(folder, listing, name, out, progress, group)
        if _fingerprint(folder, listing, group) != key:
            raise InputError(f"The images in {folder} changed while they were being read. Try again.")
        return rois

    return _with_columns(_credited(replace(scratch_set(key, make), name=name, label=name)))


def _fingerprint(folder: Path, listing: Listing, group: str | None) -> str:
    """Covers the files' bytes, since an edit can keep a file's size and time."""
    digest = hashlib.sha256(json.dumps([_READER_VERSION, asdict(listing), group]).encode())
    for file in listing.files:
        # A file that does not open gives a key with no stack, and is named when the stack is made.
        with suppress(OSError), (folder / file).open("rb") as opened:
            digest.update(hashlib.file_digest(opened, "sha256").digest())
    return digest.hexdigest()[:32]


def _credited(rois: RoiSet) -> RoiSet:
    if rois.content_digest != CBIS_DIGEST:
        return rois
    label = "CBIS-DDSM masses" if rois.name == CBIS_NAME else rois.label
    return replace(rois, label=label, source=CBIS_CREDIT)


def _read(name: str) -> RoiSet:
    return _with_columns(read_set(Area.DATASETS.folder / name))


def _with_columns(rois: RoiSet) -> RoiSet:
    """The CBIS-DDSM masses get their descriptions as they are opened, so that every stored copy has them."""
    if rois.content_digest != CBIS_DIGEST:
        return rois
    with CBIS_COLUMNS.open(encoding="utf-8", newline="") as file:
        columns = {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}
    return replace(rois, details=columns | rois.details)


def check_name(name: str) -> None:
    check_spelling(name)
    _check_not_a_table(name)


def _check_not_a_table(name: str) -> None:
    if (Area.DATASETS.folder / name / TABLE_MANIFEST).exists():
        raise InputError(f"The name '{name}' is taken by a table. Choose another with `name=`.")
