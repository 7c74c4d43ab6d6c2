"""A score can be traced to its row of the user's file, from every export."""

import io

import pandas as pd
import pytest

from mammobench.core.analysis.compare.exports import score_table
from mammobench.core.data import limits
from mammobench.core.data.second_file import with_table
from mammobench.core.data.tables.choices import propose
from mammobench.core.data.tables.conversion import to_dataset
from mammobench.core.data.tables.reader import read_table
from mammobench.core.engine import saved
from mammobench.core.errors import InputError


def biopsies(start):
    """The third row has no outcome."""
    outcomes = ["" if row == 2 else ("benign", "malignant")[row % 2] for row in range(40)]
    rows = [f"P{start + n // 2},00{start + n},{start + n * 7 % 41},{outcomes[n]}" for n in range(40)]
    return ["patient_id,biopsy_id,size,diagnosis", *rows]


@pytest.mark.parametrize("has_second", [False, True])
def test_scores_carry_the_files_lines_and_ids_and_a_saved_comparison_only_the_lines(run_here, has_second):
    lines = biopsies(100)
    table = read_table("\n".join(lines).encode())
    dataset = to_dataset(table, propose(table).choices)
    if has_second:
        lines = biopsies(500)
        dataset = with_table(dataset, read_table("\n".join(lines).encode()))
    results = run_here(dataset, reducers="none", classifiers="lda")
    scores = score_table(results)
    assert list(scores)[-3:] == ["synthetic", "line", "biopsy_id"]
    assert scores["biopsy_id"].tolist() == [lines[line - 1].split(",")[1] for line in scores["line"]]
    assert (scores["line"] == scores["case"] + 2).all()
    assert {*range(2, 42)} - {*scores["line"]} == {4}
    assert any("no outcome: line 4" in note for note in dataset.notes)
    reopened = score_table(saved.read(io.BytesIO(saved.to_bytes(results))))
    pd.testing.assert_frame_equal(reopened.drop(columns="group"), scores.drop(columns=["group", "biopsy_id"]))


@pytest.mark.parametrize(("limit", "most"), [("ROWS", 40), ("CELLS", 160)])
def test_the_header_and_titles_do_not_count_towards_a_limit(monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    lines = ["Biopsies of 2024", "", *biopsies(100)]
    assert len(read_table("\n".join(lines).encode())) == 40
    with pytest.raises(InputError, match=f"has {most * 41 // 40} {limit.lower()}, over the limit of {most}"):
        read_table("\n".join([*lines, lines[-1]]).encode())
