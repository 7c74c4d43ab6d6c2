"""A table on disk: a folder with its cells and the choices about them, which appears whole or not at all."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from mammobench.core.data.dataset import Dataset
from mammobench.core.data.stored_names import TABLE_MANIFEST, check_spelling, name_from
from mammobench.core.errors import InputError
from mammobench.core.storage import Area, Stored, publish, read_manifest, staging, write_manifest

from .choices import EARLY_DAY, Choices
from .conversion import to_dataset
from .follow_up import after_the_outcome
from .ids import id_kind
from .labels import outcome_labels, undecided
from .numbers import parse_columns
from .table import Table, words_of

FORMAT = 2
CELLS = "cells.parquet"


def import_table(table: Table, choices: Choices, name: str | None = None) -> Dataset:
    """Stores a table under `name`, by default its file's. The same table again may change its choices."""
    if name is None:
        name = name_from(Path(table.name).stem)
    check_spelling(name)
    table, target = replace(table, name=name), Area.DATASETS.folder / name
    dataset = to_dataset(table, choices)
    with staging() as folder:
        write_table(folder, table, choices)
        if not publish(folder, target):
            if not ((target / TABLE_MANIFEST).exists() and _cells(read_stored(target)[0]) == _cells(table)):
                raise InputError(
                    f"The name '{name}' is taken by other data. "
                    f"Choose another with `name=`, or delete {target} to replace it."
                )
            (folder / TABLE_MANIFEST).replace(target / TABLE_MANIFEST)
    return dataset


def imported_table(name: str) -> tuple[Table, Choices]:
    table, choices = read_stored(Area.DATASETS.folder / name)
    return replace(table, name=name), choices


def write_table(folder: Path, table: Table, choices: Choices) -> None:
    from pyarrow import parquet

    parquet.write_table(_cells(table), folder / CELLS, compression="zstd", write_page_checksum=True)
    manifest = {
        "name": table.name,
        "has_header": table.has_header,
        "lines": table.lines,
        "notes": table.notes,
        "options": table.options,
        "choices": choices,
    }
    write_manifest(folder / TABLE_MANIFEST, FORMAT, manifest)


def read_stored(folder: Path) -> tuple[Table, Choices]:
    return _read(folder, _from_manifest)


def stored_name(folder: Path) -> str:
    """It reads no cells."""
    return _read(folder, lambda manifest, _: manifest["name"])


def _read(folder: Path, build: Callable[[dict[str, Any], Path], Stored]) -> Stored:
    fix = f"Delete {folder}, then import it again."
    return read_manifest(folder / TABLE_MANIFEST, build, noun="table", newest=FORMAT, fix=fix)


def _from_manifest(manifest: dict[str, Any], folder: Path) -> tuple[Table, Choices]:
    from pyarrow import parquet

    with parquet.ParquetFile(folder / CELLS, page_checksum_verification=True) as file:
        cells = file.read()
    if cells.num_rows != len(manifest["lines"]):
        raise ValueError(f"{CELLS} does not hold the rows that {TABLE_MANIFEST} lists")
    columns = parse_columns(cells.column_names, [each.combine_chunks() for each in cells.columns])
    lines, notes, chosen = np.array(manifest["lines"]), tuple(manifest["notes"]), manifest["choices"]
    table = Table(
        manifest["name"], columns, lines, manifest["has_header"], notes, manifest.get("options", {})
    )
    fields: dict[str, Any] = {"asks": manifest["format"] > 1}
    fields |= {name: tuple(value) if isinstance(value, list) else value for name, value in chosen.items()}
    choices = Choices(**fields)
    return table, choices if manifest["format"] > 1 else _settled(table, choices)


def _settled(table: Table, choices: Choices) -> Choices:
    """Format 1 took follow-up for predictors and "pending" for healthy, which nobody had chosen."""
    if not choices.target:
        return choices
    labels = {*outcome_labels(table.column(choices.target)).names} - {*choices.positive}
    ignore = labels & {*undecided([*choices.positive, *labels])}
    drop = {*choices.drop, *after_the_outcome(table, choices.target)} - {choices.group}
    features = table.places.keys() - drop - {choices.target, choices.group}
    return replace(
        choices,
        keep=tuple(name for name in table.places if name in features and _was_asked_for(table, name)),
        drop=tuple(name for name in table.places if name in drop),
        ignore=tuple(sorted(ignore)) if labels - ignore else (),
    )


def _was_asked_for(table: Table, feature: str) -> bool:
    """Format 1 has no `keep`, but an id or a numbered date was a feature only if the user had kept it."""
    column = table.column(feature)
    is_date = "date" in words_of(feature) and column.is_numeric and column.span[0] >= EARLY_DAY
    return is_date or bool(id_kind(table, table.places[feature]) and not (column.present % 1).any())


def _cells(table: Table) -> pa.Table:
    return pa.table([column.cells for column in table.columns], list(table.places))
