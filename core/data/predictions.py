"""A table of scores that were made elsewhere, matched to a dataset's cases."""

from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
import pandas as pd

from mammobench.core.errors import InputError
from mammobench.core.words import plural, quoted, some

from .dataset import Dataset, Predictions
from .tables.conversion import numbers_of
from .tables.frames import as_frame, table_of
from .tables.reader import read_table
from .tables.table import Column, Table, key_of, words_of

MOST_METHODS = 200
FRAME = "predictions.csv"  # what a DataFrame is called


def with_predictions(dataset: Dataset, source: str | Path | pd.DataFrame) -> Dataset:
    """The dataset with a file's scores, which join every comparison on it."""
    if isinstance(source, pd.DataFrame):
        return with_table(dataset, table_of(as_frame(source), FRAME))
    if not isinstance(source, str | Path):
        raise InputError("`predictions=` takes a file, or a DataFrame with the columns case and score.")
    path = Path(source).expanduser()
    return replace(with_table(dataset, read_table(path)), inputs=(*dataset.inputs, path.resolve()))


def with_table(dataset: Dataset, table: Table, salt: str = "") -> Dataset:
    if exported := _column(table, "classifier"):  # a reference has gaps, and a setting of its own
        table = table.take(np.flatnonzero(_text(exported) != "reference"))
    if part := _column(table, "part"):  # the exported folds, with scores added
        table = table.take(np.flatnonzero(_text(part) != "train"))
    if not (score := _column(table, "score")) or not len(table):
        raise InputError(
            f"{table.name} needs a column score, and a row for each test case. "
            f"Its columns are {some(map(quoted, table.places), 12)}."
        )
    split, protocol = _column(table, "split") or _column(table, "fold"), _column(table, "protocol")
    rows = pd.DataFrame({"case": _cases(dataset, table), "score": numbers_of(table, score)})
    rows["method"], rows["line"] = _methods(table), table.lines
    if split and not np.isnan(split.numbers).any():  # words such as "test" number no split
        rows["split"] = split.numbers
    if protocol:
        rows["protocol"] = _text(protocol)
    if calls := _column(table, "predicted"):
        rows["predicted"] = _calls(dataset, table, calls)
    _require(table, score, ~score.words & ~score.censored, "is not a number")
    if truth := _column(table, "truth"):
        known = dataset.truth[rows["case"]]
        differs = (rows["case"] >= 0) & (known >= 0) & (truth.numbers == 1 - known)
        _require(
            table, truth, ~differs, "is not that case's outcome here, so the cases are numbered differently"
        )
    rows = rows[(rows["case"] >= 0) & rows["score"].notna()]
    if (count := rows["method"].nunique()) > MOST_METHODS or not count:
        raise InputError(f"{table.name} has the scores of {count:,} methods. Give from 1 to {MOST_METHODS}.")
    options = {**dataset.options, "predictions": table.name}
    return replace(dataset, predictions=Predictions(table.name, rows, salt), options=options)


def _column(table: Table, name: str) -> Column | None:
    return next((each for each in table.columns if words_of(each.name) == words_of(name)), None)


def _text(column: Column) -> np.ndarray:
    return column.cells.to_numpy(zero_copy_only=False)


def _require(table: Table, column: Column, is_fine: np.ndarray | pd.Series, fault: str) -> None:
    if len(rows := np.flatnonzero(~np.asarray(is_fine))):
        cell, more = quoted(column.cells[rows[0]].as_py()), len(rows) - 1
        raise InputError(
            f"{table.name}, line {table.lines[rows[0]]}{f' and {more:,} more' * bool(more)}: "
            f"{cell} in {quoted(column.name)} {fault}."
        )


def _cases(dataset: Dataset, table: Table) -> np.ndarray:
    """Each row's place in the dataset, or -1 for a row of the data's file that is no case."""
    places = np.arange(len(dataset))[dataset.tested]
    ways = {"case": dataset.names_of(places)} | {name: ids[places] for name, ids in dataset.ids.items()}
    if not (way := next((name for name in ways if _column(table, name)), None)):
        raise InputError(
            f"{table.name} needs a column case, which names the cases as the per-case export does. "
            f"Its columns are {some(map(quoted, table.places), 12)}."
        )
    column, names = _column(table, way), ways[way]
    assert column
    if names.dtype.kind in "iu":
        found = pd.Index(names).get_indexer(column.numbers)
        is_fine = (found >= 0) | np.isin(column.numbers, np.arange(names.max()))
    else:
        # A path keeps its capitals, since two files may differ in nothing else.
        plain = _as_path if dataset.kind == "images" else key_of
        if not (known := pd.Index([plain(str(name)) for name in names])).is_unique:
            raise InputError(f"{quoted(way)} does not tell the cases apart. Give {table.name} a column case.")
        found = known.get_indexer([plain(cell.removeprefix("'")) for cell in _text(column)])
        is_fine = found >= 0
    fault = (
        f"is no case of {dataset.files[-1].label}, whose {plural(len(names), 'case')} run from "
        f"{quoted(str(names[0]))} to {quoted(str(names[-1]))}, as in the per-case export"
    )
    _require(table, column, is_fine, fault)
    return np.where(found < 0, -1, places[found])


def _as_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def _methods(table: Table) -> np.ndarray | str:
    """By the column method, or as the per-case export tells rows apart, or else the file's name."""
    if method := _column(table, "method"):
        _require(table, method, _text(method) != "", "names no method")
        return _text(method)
    if not _column(table, "classifier"):
        return PurePath(table.name).stem
    parts = ("reducer", "n_features", "classifier", "params", "added")
    cells = pd.DataFrame({name: _text(each) if (each := _column(table, name)) else "" for name in parts})
    cells.loc[cells["reducer"] == "none", ["reducer", "n_features"]] = ""
    names = (cells["reducer"] + " " + cells["n_features"]).str.strip() + " + " + cells["classifier"]
    names = (names + " + " + cells["added"]).str.strip(" +")
    for name, params in cells["params"].groupby(names.copy()):
        values = {text: text.split("; ") for text in params.unique()}
        shared = set.intersection(*map(set, values.values()))
        own = {
            text: "; ".join(word for word in words if word not in shared) for text, words in values.items()
        }
        if len(own) > 1:
            names[params.index] = f"{name} (" + params.map(own) + ")"
    return names.to_numpy()


def _calls(dataset: Dataset, table: Table, column: Column) -> np.ndarray:
    words = {"1": True, "true": True, "0": False, "false": False}
    words |= {key_of(dataset.positive): True, key_of(dataset.negative): False} if column.words.any() else {}
    labels = column.labels(())
    calls = np.array([words.get(key_of(name), np.nan) for name in labels.names] + [np.nan])[labels.codes]
    _require(table, column, ~np.isnan(calls), "is neither 1, for the disease, nor 0")
    return calls == 1
