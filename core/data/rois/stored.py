"""An ROI set on disk: a folder with a stack of pixels and a manifest, which appears whole or not at all."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mammobench.core.data.dataset import ROI_SIDE, Dataset, Pixels
from mammobench.core.errors import InputError, unknown_name
from mammobench.core.storage import Area, publish, read_manifest, staging, write_manifest

from .labels import SPELLINGS

FORMAT = 1
MANIFEST = "rois.json"
STACK = "pixels.npy"
TASKS = {  # the disease and its opposite; the first task that a set supports is its default
    "malignancy": ("malignant", "benign"),
    "abnormality": ("abnormal", "normal"),
}
_MEMBERS = {"abnormal": ("abnormal", "benign", "malignant")}


class StoredPixels(Pixels):
    """An import can put another stack at this path, and the rows and labels would not fit it."""

    def _stack(self) -> np.ndarray:
        with suppress(FileNotFoundError):
            stack = super()._stack()
            if self.stack_digest.encode() in self.path.with_name(MANIFEST).read_bytes():
                return stack
        raise InputError(
            "These ROIs were replaced or deleted after they were opened. "
            "Run the command again, or restart the dashboard."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class RoiSet:
    """Labelled ROIs. A task picks the cases and the disease, which makes a `Dataset` of them."""

    name: str
    label: str
    folder: Path
    stack_digest: str
    files: list[str]
    labels: list[str]
    patients: list[str] | None
    source: str = ""
    synthetic: bool = False
    notes: tuple[str, ...] = ()  # what the reader left out or assumed; show these to the user
    details: dict[str, list[Any]] = field(default_factory=dict)  # more columns, with a value for each ROI

    def __len__(self) -> int:
        return len(self.files)

    @property
    def counts(self) -> dict[str, int]:
        """The number of ROIs in each class that has any."""
        counts = Counter(self.labels)
        return {name: counts[name] for name in SPELLINGS if name in counts}

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(task for task, sides in TASKS.items() if all(self._among(side).any() for side in sides))

    @property
    def content_digest(self) -> str:
        """Covers the images and their classes, in order, and not the file names."""
        return hashlib.sha256(" ".join([self.stack_digest, *self.labels]).encode()).hexdigest()

    def dataset(self, task: str | None = None) -> Dataset:
        task = task or self.tasks[0]
        if task not in TASKS:
            raise unknown_name("task", task, TASKS)
        positive, negative = TASKS[task]
        if task not in self.tasks:
            held = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
            raise InputError(
                f"The {task} task needs {negative} and {positive} ROIs, but {self.name} has {held}. "
                f"Choose the task {self.tasks[0]}."
            )
        diseased = self._among(positive)
        rows = np.flatnonzero(diseased | self._among(negative))
        return Dataset(
            name=self.name,
            label=self.label,
            kind="images",
            positive=positive,
            negative=negative,
            truth=diseased[rows].astype(np.int8),
            groups=None if self.patients is None else np.array(self.patients)[rows],
            case_names=np.array(self.files)[rows],
            source=self.source,
            synthetic=self.synthetic,
            features=StoredPixels(self.folder / STACK, rows, self.stack_digest),
            attributes=_Details(self.details, rows),
        )

    def _among(self, side: str) -> np.ndarray:
        return np.isin(self.labels, _MEMBERS.get(side, side))


@dataclass(frozen=True, eq=False)
class _Details(Mapping[str, np.ndarray]):
    """Some rows of a set's details. They are typed when first used, since that loads pandas and Arrow."""

    cells: dict[str, list[Any]]
    rows: np.ndarray

    def __iter__(self) -> Iterator[str]:
        return iter(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, name: str) -> np.ndarray:
        return self._typed[name]

    @cached_property
    def _typed(self) -> dict[str, np.ndarray]:
        from mammobench.core.data.tables.numbers import parse_cells

        return {column.name: column.take(self.rows).values for column in parse_cells(self.cells)}


def write_stack(path: Path, count: int, images: Iterable[np.ndarray]) -> str:
    """Writes one image at a time, so memory stays flat. Returns the stack's `digest_arrays`."""
    shape = (count, ROI_SIDE, ROI_SIDE)
    digest = hashlib.sha256(f"{shape}uint16".encode())
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<u2", "fortran_order": False, "shape": shape})
        for image in images:
            data = image.astype("<u2").tobytes()
            file.write(data)
            digest.update(data)
    return digest.hexdigest()


def read_set(folder: Path) -> RoiSet:
    """Reads the manifest and the stack's header, but no pixels."""
    fix = f"Delete {folder}, then import or download it again."
    return read_manifest(folder / MANIFEST, _from_manifest, noun="ROI set", newest=FORMAT, fix=fix)


def _from_manifest(manifest: dict[str, Any], folder: Path) -> RoiSet:
    rois = RoiSet(
        name=folder.name,
        label=manifest["label"],
        folder=folder,
        stack_digest=manifest["stack_digest"],
        files=manifest["files"],
        labels=manifest["labels"],
        patients=manifest["patients"],
        source=manifest["source"],
        synthetic=manifest["synthetic"],
        notes=tuple(manifest["notes"]),
        details=manifest.get("details", {}),
    )
    stack = np.lib.format.open_memmap(folder / STACK, mode="r")
    if stack.shape != (len(rois), ROI_SIDE, ROI_SIDE) or stack.dtype != np.uint16:
        raise ValueError(f"{STACK} does not hold the {len(rois):,} ROIs that {MANIFEST} lists")
    if sum(rois.counts.values()) != len(rois) or len(rois.labels) != len(rois) or not rois.tasks:
        raise ValueError(f"{MANIFEST} does not give each ROI a class")
    if rois.patients is not None and len(rois.patients) != len(rois):
        raise ValueError(f"{MANIFEST} does not give each ROI a patient")
    if any(len(cells) != len(rois) for cells in rois.details.values()):
        raise ValueError(f"{MANIFEST} does not give each ROI its details")
    return rois


def publish_set(rois: RoiSet, target: Path) -> RoiSet:
    """Moves a staged set to `target`. Returns the set now there, which may be an earlier one."""
    kept = ("label", "source", "synthetic", "notes", "stack_digest", "files", "labels", "patients", "details")
    write_manifest(rois.folder / MANIFEST, FORMAT, {name: getattr(rois, name) for name in kept})
    publish(rois.folder, target)
    return read_set(target)


def scratch_set(key: str, make: Callable[[Path], RoiSet]) -> RoiSet:
    """The set kept under `key`. If it is absent or damaged, `make` builds it in the folder it is given."""
    target = Area.PIXELS.folder / key
    if target.exists():
        try:
            return read_set(target)
        except InputError:
            shutil.rmtree(target, ignore_errors=True)
    with staging() as folder:
        return publish_set(make(folder), target)
