"""The names of imported datasets, which tables and ROI sets share."""

import re

from mammobench.core.errors import InputError
from mammobench.core.storage import Area

TABLE_MANIFEST = "table.json"
_RESERVED = ("wdbc", "wbc", "phantoms")
_NAME = re.compile(r"[A-Za-z0-9]([\w.-]{0,62}[A-Za-z0-9])?", re.ASCII)


def table_names() -> list[str]:
    return Area.DATASETS.names(TABLE_MANIFEST)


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
