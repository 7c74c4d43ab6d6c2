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


@dataclass(frozen=True)
class LabelRow:
    line: int
    file: str
    label: str  # as written
    patient: str  # empty where unknown
    details: dict[str, str]  # the other columns


def class_of(label: str) -> str | None:
    """The class that a label or a folder's name stands for, if any."""
    return _CLASSES.get(re.sub(r"[\s_-]+", "_", label.strip().lower()))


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
