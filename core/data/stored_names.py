"""The names of imported datasets, which tables and ROI sets share."""

import re
from pathlib import Path

from mammobench.core.errors import InputError
from mammobench.core.storage import cache_folder

TABLE_MANIFEST = "table.json"
_RESERVED = ("wdbc", "wbc", "phantoms")
_NAME = re.compile(r"[A-Za-z0-9]([\w.-]{0,62}[A-Za-z0-9])?", re.ASCII)


def datasets_folder() -> Path:
    return cache_folder() / "datasets"


def table_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in datasets_folder().glob(f"*/{TABLE_MANIFEST}"))


def name_from(file_name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", file_name, flags=re.ASCII).strip("-._")


def check_spelling(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(
            f"'{name}' cannot name a dataset. Give `name=` up to 64 letters, digits, dots, hyphens or "
            "underscores, with a letter or digit at each end."
        )
    if name.lower() in _RESERVED:
        raise InputError(f"'{name}' is the name of a built-in dataset. Choose another with `name=`.")


def check_not_a_table(name: str) -> None:
    if (datasets_folder() / name / TABLE_MANIFEST).exists():
        raise InputError(f"The name '{name}' is taken by a table. Choose another with `name=`.")
