"""What the dataset list, and so the address, calls a dataset or an upload."""

from mammobench.core.data import registry, uploads
from mammobench.core.data.owners import Kind, Upload
from mammobench.core.errors import InputError
from mammobench.core.memory import remembered

UPLOAD, FIRST_RELEASE = "Upload: ", "Yours: "  # how an upload's line starts, and how it did


def label_of(listed: registry.Listed) -> str:
    return f"{listed.label}: {listed.task}" if listed.task else listed.label


def labels_of(upload: Upload) -> dict[str, str | None]:
    """Its lines in the list, each with its task. They are the same for its owner and for its readers."""
    if upload.is_draft or upload.kind not in (Kind.TABLE, Kind.ROIS, Kind.COMPARISON):
        return {}
    tasks = _tasks(upload.token) if upload.kind == Kind.ROIS else [None]
    return {UPLOAD + label_of(registry.Listed("", upload.label, task)): task for task in tasks}


@remembered
def _tasks(token: str) -> list[str | None]:
    try:
        return [each.task for each in uploads.listed(token)]
    except InputError:  # It stays in the list, to say what is wrong.
        return [None]
