"""Private datasets. Each is kept under a token that cannot be guessed, and is never listed."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np
from PIL import Image

from mammobench.core.errors import InputError
from mammobench.core.storage import Area, DamagedError, publish, staging, withdrawn
from mammobench.core.words import Progress

from . import limits
from .archives import Files, unpack
from .dataset import Dataset, Pixels
from .registry import Listed, names
from .rois.folder import list_rois
from .rois.labels import class_of
from .rois.stack import stack_rois
from .rois.stored import STACK, RoiSet, publish_set, read_set
from .stored_names import TABLE_MANIFEST
from .tables.choices import Choices
from .tables.conversion import to_dataset
from .tables.stored import read_stored, stored_name, write_table
from .tables.table import Table

_TOKEN = re.compile(r"[0-9a-f]{32}")
_JOINED = "joined-"
_DRAFT_SECONDS = 24 * 3600
_GONE = "There is no such upload. It may have been deleted; upload it again."


@dataclass(frozen=True, eq=False)
class Preview:
    token: str  # for `keep_rois` or `delete`
    rois: RoiSet  # with its counts, patients, tasks and notes
    examples: dict[str, np.ndarray]  # a few images of each class, from 0 to 1


def keep_table(table: Table, choices: Choices) -> str:
    """Returns the token."""
    to_dataset(replace(table, name=PureWindowsPath(table.name).name), choices)  # so that what is kept opens
    return _keep(table, choices)


def keep_second_table(table: Table) -> str:
    """It needs no choices, and may lack outcomes: it is read to match the dataset that it tests."""
    return _keep(table, Choices())


def _keep(table: Table, choices: Choices) -> str:
    table = replace(table, name=PureWindowsPath(table.name).name)
    token = secrets.token_hex(16)
    with staging() as folder:
        write_table(folder, table, choices)
        publish(folder, _folder(Area.UPLOADS, token))
    return token


def preview_rois(
    upload: bytes | Files, name: str, progress: Progress | None = None, each: int = 4
) -> Preview:
    """Reads a ZIP or a folder's files into a draft, which lapses after a day unless it is kept."""
    _forget_old_drafts()
    token = secrets.token_hex(16)
    with staging() as unpacked, staging() as out:
        unpack(name, upload, unpacked)
        folder = _unwrapped(unpacked)
        try:
            listing = list_rois(folder)
            pixels = sum(_pixels(folder / file) for file in listing.files)
            limits.check(name, pixels, limits.UPLOAD_PIXELS, "pixels", "Upload ROIs, not whole films.")
            rois = publish_set(stack_rois(folder, listing, name, out, progress), _folder(Area.DRAFTS, token))
        except InputError as error:  # A visitor has no use for the server's paths.
            raise InputError(str(error).replace(str(folder), name)) from None
    labels = np.array(rois.labels)
    stack = Pixels(rois.folder / STACK, np.arange(len(rois)), rois.stack_digest)
    examples = {label: stack[np.flatnonzero(labels == label)[:each]] for label in rois.counts}
    return Preview(token, replace(rois, name=name), examples)


def keep_rois(token: str) -> None:
    """Keeps a draft, under the same token."""
    if _folder(Area.DRAFTS, token).is_dir():
        publish(_folder(Area.DRAFTS, token), _folder(Area.UPLOADS, token))
    elif not exists(token):
        raise InputError(_GONE)


def exists(token: str) -> bool:
    return bool(_TOKEN.fullmatch(token)) and _folder(Area.UPLOADS, token).is_dir()


def listed(token: str) -> list[Listed]:
    """An entry for a table, or one for each task of a set of ROIs. It reads no cells or pixels."""
    with _opened(token) as folder:
        if (folder / TABLE_MANIFEST).exists():
            return [Listed(token, stored_name(folder))]
        rois = read_set(folder)
    return [Listed(token, rois.label, task) for task in rois.tasks]


def open_upload(token: str, task: str | None = None) -> Dataset:
    """The dataset is named after the file, so that no export gives the token away."""
    with _opened(token) as folder:
        if (folder / TABLE_MANIFEST).exists():
            dataset = to_dataset(*read_stored(folder))
        else:
            rois = read_set(folder)
            dataset = replace(
                rois.dataset(task),
                name=re.sub(r"(?i)(?<=.)\.zip$", "", rois.label),  # the command line takes it unpacked
                notes=rois.notes,
                options={"task": task or rois.tasks[0]},
            )
    # In a command, these would be read as an option, a home folder or another dataset.
    is_ambiguous = dataset.name.startswith(("-", "~")) or dataset.name in names()
    return replace(dataset, name="./" * is_ambiguous + dataset.name, salt=salt_of(token))


def salt_of(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def is_deleted(dataset: Dataset) -> bool:
    """Whether it was read from an upload that is gone. A dataset of two uploads has both their salts."""
    salts = set(re.findall(r"[0-9a-f]{64}", dataset.salt))
    return bool(salts and salts - {salt_of(path.name) for path in Area.UPLOADS.folder.glob("*")})


def require_present(dataset: Dataset) -> None:
    """Another tab, or a prefetch, may still hold a deleted upload. Nothing more is computed from it."""
    if is_deleted(dataset):
        raise InputError(_GONE)


def table_of(token: str) -> Table | None:
    """None for a set of ROIs."""
    with _opened(token) as folder:
        return read_stored(folder)[0] if (folder / TABLE_MANIFEST).exists() else None


def note_joined(token: str, digest: str) -> None:
    """Records a dataset that joins this upload to another, whose results must go when the upload does."""
    with _opened(token) as folder:
        (folder / f"{_JOINED}{digest}").touch()


def joined_digests(token: str) -> set[str]:
    return {path.name.removeprefix(_JOINED) for path in _folder(Area.UPLOADS, token).glob(f"{_JOINED}*")}


def delete(token: str) -> None:
    """Deletes an upload or a draft. One step takes it out of sight, so nobody opens half of it."""
    with withdrawn(_folder(Area.UPLOADS, token)), withdrawn(_folder(Area.DRAFTS, token)):
        pass


@contextmanager
def _opened(token: str) -> Iterator[Path]:
    if not exists(token):
        raise InputError(_GONE)
    try:
        yield _folder(Area.UPLOADS, token)
    except (DamagedError, OSError) as error:  # These name the server's paths.
        raise InputError("This upload cannot be read any more. Delete it, and upload it again.") from error
    except InputError as error:  # The readers call a set by its folder.
        raise InputError(str(error).replace(token, "your upload")) from error


def _folder(area: Area, token: str) -> Path:
    if not _TOKEN.fullmatch(token):
        raise InputError(_GONE)
    return area.folder / token


def _forget_old_drafts() -> None:
    for draft in Area.DRAFTS.folder.glob("*"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _DRAFT_SECONDS:
                shutil.rmtree(draft)


def _unwrapped(folder: Path) -> Path:
    """Looks inside a folder that only wraps the rest, as zipping or choosing a folder makes one."""
    inside = [path for path in folder.iterdir() if not path.name.startswith(".")]
    if len(inside) != 1 or not inside[0].is_dir():
        return folder
    holds_labels = any(path.name.lower() == "labels.csv" for path in inside[0].iterdir())
    return _unwrapped(inside[0]) if holds_labels or not class_of(inside[0].name) else folder


def _pixels(path: Path) -> int:
    """From the header alone. A file that does not open is named when it is read."""
    from pydicom import dcmread

    with suppress(Exception), Image.open(path, formats=("PNG", "JPEG", "TIFF", "PPM")) as image:
        return image.width * image.height
    with suppress(Exception):
        header = dcmread(path, stop_before_pixels=True)
        return header.Rows * header.Columns
    return 0
