"""The classes that an ROI can have, and the `labels.csv` that assigns them."""

import re
from dataclasses import dataclass
from pathlib import Path

SPELLINGS = {
    "normal": ("normal", "normals", "healthy"),
    "benign": ("benign", "benigns", "benign_without_callback", "benign_without_callbacks"),
    "malignant": ("malignant", "malignants", "cancer", "cancers"),
    "abnormal": ("abnormal", "abnormals"),
}
ACCEPTED = "normal, benign (or benign_without_callback), malignant (or cancer) and abnormal"
_CLASSES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
_COLUMNS = {  # in order of preference
    "file": ("file", "filename", "filepath", "path", "image", "imagefile", "imagename", "imagepath"),
    "label": ("label", "labels", "class", "pathology", "diagnosis"),
    "patient": ("patient", "patientid", "subject", "subjectid"),
}
_NO_PATIENT = {"na", "n/a", "#n/a", "nan", "null", "none", "unknown", "?", "-"}


@dataclass(frozen=True)
class Row:
    line: int
    file: str
    label: str  # as written
    patient: str  # empty where unknown
    details: dict[str, str]  # the other columns


def class_of(label: str) -> str | None:
    """The class that a label or a folder's name stands for, if any."""
    return _CLASSES.get(re.sub(r"[\s_-]+", "_", label.strip().lower()))


def read_labels(path: Path) -> list[Row]:
    """The rows under the header, as text: patient 007 is not patient 7."""
    from mammobench.core.data.tables.csv_columns import read_columns  # it loads pandas

    table = read_columns(path, _COLUMNS, ("file", "label"), "file, label and, if known, patient", others=True)
    rows = [_row(line, values) for line, values in table]
    return [row for row in rows if row.file or row.label or row.patient]


def _row(line: int, values: dict[str, str]) -> Row:
    patient = values.get("patient", "")
    # Taken as an id, "NA" would make one patient of all the unknown ones.
    known = patient.lower() not in _NO_PATIENT
    details = {name: cell for name, cell in values.items() if name and name not in _COLUMNS}
    return Row(line, values.get("file", ""), values.get("label", ""), patient if known else "", details)
