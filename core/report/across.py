"""The report of several datasets: the view across them, then each one's own report."""

from collections.abc import Sequence
from itertools import zip_longest

from mammobench.core.analysis.compare import across_words as words
from mammobench.core.analysis.compare.across import Across
from mammobench.core.analysis.compare.subgroups import Grouping
from mammobench.core.analysis.inspect.refits import Finish
from mammobench.core.engine.repeating.config import config_for
from mammobench.core.options import respelled
from mammobench.core.plots.across import critical_differences, dataset_map, heat_map_key

from .document import contents, page
from .figures import Exhibit

MOST_DRAWN = 25  # a figure cannot break over pages


def across_to_html(
    found: Across,
    metric: str | None = None,
    by: Sequence[Grouping | None] = (),
    finish: Finish | None = None,
    importance: bool = False,
) -> str:
    """The rest is as for `to_html`, and is for the datasets' own reports. `by` has a grouping for each."""
    several = list(found.results.values())
    datasets = [
        contents(results, metric, column, None, finish, importance)
        for results, column in zip_longest(several, by)
    ]
    count = len(found.methods)
    first = f" The first {MOST_DRAWN} of {count} methods are drawn." * (count > MOST_DRAWN)
    figures = [Exhibit("across-datasets", heat_map_key(found) + first, dataset_map(found, MOST_DRAWN))]
    if found.friedman:
        caption = f"Mean ranks. {words.CRITICAL}{first}"
        figures.append(Exhibit("critical-difference", caption, critical_differences(found, MOST_DRAWN)))
    opening = {
        "date": datasets[0]["origin"]["date"],
        "synthetic": any(results.cohort.synthetic for results in several),
        "unfinished": any(results.pending for results in several),
        "datasets": words.datasets_in_words(found),
        "said": words.across_headline(found),
        "behind": words.BEHIND,
        "figures": figures,
        "values": {
            "caption": words.table_caption(found),
            "cells": words.side_by_side(found).reset_index(names="Method"),
        },
        "remarks": [respelled(remark, lambda name, _: f"--{name}") for remark in words.across_remarks(found)],
        "methods": words.across_methods(found),
        "config": config_for(several, metric, report="report.html"),
    }
    numbered = enumerate(datasets, 1)  # so that no id repeats
    return page(
        f"Across {len(several)} datasets",
        [("across.html", opening), *(("dataset.html", each | {"suffix": f"-{n}"}) for n, each in numbered)],
    )
