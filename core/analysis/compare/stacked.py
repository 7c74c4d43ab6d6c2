"""One table of several datasets' rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

import pandas as pd

from mammobench.core.engine.results import Results

from .across import told_apart


def of_each(
    several: Sequence[Results], parts_of: Callable[[Results], Iterable[pd.DataFrame]]
) -> Iterator[pd.DataFrame]:
    """Each dataset's parts, with `dataset` first and then every column that any has. One stays as it is."""
    if len(several) == 1:
        yield from parts_of(several[0])
        return
    streams = [iter(parts_of(results)) for results in several]
    firsts = [list(islice(stream, 1)) for stream in streams]
    columns = list(dict.fromkeys(chain(["dataset"], *(part.columns for first in firsts for part in first))))
    for name, first, rest in zip(told_apart([each.cohort for each in several]), firsts, streams, strict=True):
        for part in chain(first, rest):
            yield part.assign(dataset=name).reindex(columns=columns)
