"""The classes that an ROI can have, and the `labels.csv` that assigns them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path

SPELLINGS = {
    "normal": ("normal", "normals", "healthy"),
    "benign": ("benign", "benigns", "benign_without_callback", "benign_without_callbacks"),
    "malignant": ("malignant", "malignants", "cancer", "cancers", "cancerous"),
    "abnormal": ("abnormal", "abnormals"),
}
ACCEPTED = "normal, benign (or benign_without_callback), malignant (or cancer) and abnormal"
_CLASSES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_LETTERS = {"b": "benign", "m": "malignant", "n": "normal"}
_NO_CANCER = re.compile(r"(non|not|no)_?(cancer(s|ous)?|malignant)")
_FILLER = re.compile(r"\d+|mass(es)?|(case|image|lesion|tumou?r|roi|patch|tissue|sample)s?|patches|class")
_SPLITS = {
    "train": ("train", "training"),
    "validation": ("val", "valid", "validation"),
    "test": ("test", "testing"),
}
_SPLIT = re.compile(rf"(?:^|/)({'|'.join(sum(_SPLITS.values(), ()))})(?:[ _-]?(?:set|data|images))?(?=/|$)")
_COLUMNS = {  # in order of preference
    "file": ("file", "filename", "filepath", "path", "image", "imagefile", "imagename", "imagepath"),
    "label": ("label", "labels", "class", "pathology", "diagnosis"),
    "patient": ("patient", "patientid", "subject", "subjectid"),
}


@dataclass(frozen=True)
class LabelRow:
    line: int
    file: str
    label: str  # as written
    patient: str  # empty where unknown
    details: dict[str, str]  # the other columns


def class_of(label: str) -> str | None:
    """The class that a label or a folder's name stands for, if any."""
    return _CLASSES.get(_plain(label))


def loose_classes(labels: Iterable[str]) -> dict[str, str]:
    """Those that stand for a class where nothing plainer does: Benign Masses, Non-Cancer, or B beside M."""
    words = {label: _plain(label).split("_") for label in set(labels)}
    cores = {label: "_".join(filterfalse(_FILLER.fullmatch, each)) for label, each in words.items()}
    letters = _LETTERS if {"b", "m"} <= {*map(_plain, words)} else {}
    found = {
        label: "benign" if _NO_CANCER.fullmatch(core) else _CLASSES.get(core) or letters.get(_plain(label))
        for label, core in cores.items()
    }
    return {label: name for label, name in found.items() if name}


def split_of(path: str) -> str | None:
    """train, validation or test, if the path has such a folder."""
    found = _SPLIT.search(path.lower())
    return found and next(name for name, spellings in _SPLITS.items() if found[1] in spellings)


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]+", "_", label.strip().lower())


def read_labels(path: Path) -> list[LabelRow]:
    """The rows under the header, as text: patient 007 is not patient 7."""
    # These load pandas and Arrow, which a stored set does not need.
    from mammobench.core.data.tables.layout import Header, unnamed
    from mammobench.core.data.tables.reader import read_table
    from mammobench.core.data.tables.table import BLANKS

    table = read_table(path, header=Header(_COLUMNS, ("file", "label"), "file, label and, if known, patient"))
    nameless = set(map(unnamed, range(len(table.columns))))
    rows = []
    for line, cells in zip(table.lines.tolist(), table.records(), strict=True):
        row = {name: cell for name, cell in cells.items() if name not in nameless}
        file, label, patient = (row.pop(name, "") for name in _COLUMNS)
        # Taken as an id, "NA" would make one patient of all the unknown ones.
        rows.append(LabelRow(line, file, label, "" if patient.lower() in BLANKS else patient, row))
    return [row for row in rows if row.file or row.label or row.patient]
