import io
from dataclasses import replace

import numpy as np
import pytest

from mammobench.core import api
from mammobench.core.engine import saved
from mammobench.core.studies import shipped, verdicts
from mammobench.core.studies.papers import jamal, xu
from mammobench.core.studies.spec import PRACTICES
from mammobench.core.studies.spread import is_complete

EVERY = [
    (study, part, practice)
    for study in (jamal.STUDY, xu.STUDY)
    for part in study.parts
    for practice in PRACTICES
]


@pytest.mark.parametrize("case", EVERY, ids=lambda case: f"{case[0].name}-{case[1].name}-{case[2]}")
def test_each_file_holds_its_parts_present_experiment(case):
    study, part, practice = case
    results = shipped.shipped(*case)
    assert results, f"Run: mammobench study {study.name} --practice {practice} --save cache/saved/studies"
    assert is_complete(results)
    if part.today:  # otherwise one file serves both practices, and either command makes it
        assert results.origin["command"] == shipped.command(study, practice)
    for protocol, splits in part.experiment(practice).splits.items():
        for ours, theirs in zip(splits, results.splits[protocol], strict=True):
            assert np.array_equal(ours.train, theirs.train)
            assert np.array_equal(ours.test, theirs.test)


@pytest.mark.parametrize(
    ("study", "part", "practice"),
    [(jamal.STUDY, jamal.BY_COUNT, "published"), (xu.STUDY, xu.HOLD_OUT, "today")],
)
def test_the_engine_still_gives_the_shipped_predictions(study, part, practice):
    again = api.run(part.data(), jobs=1, **part.settings(practice).keywords() | {"repeats": 1})
    for now, then in zip(again.outcomes, shipped.shipped(study, part, practice).outcomes, strict=True):
        # Another processor may round a borderline case the other way.
        assert (now.fits[0].predicted != then.fits[0].predicted).sum() <= 1


def test_rounding_the_scores_changes_no_table():
    fresh = api.run(xu.HOLD_OUT.data(), jobs=1, **xu.HOLD_OUT.settings("today").keywords() | {"repeats": 2})
    rounded = saved.read(io.BytesIO(shipped.to_bytes(xu.STUDY, "today", fresh)))
    assert rounded.outcomes[0].fits[0].scores.dtype == np.float16
    for table in xu.STUDY.tables[:2]:
        assert verdicts.beside(table, rounded).equals(verdicts.beside(table, fresh))
    assert shipped.provenance([fresh]) == ""
    assert "You have" not in shipped.provenance([rounded])


def test_only_those_files_ship_and_they_stay_small():
    sizes = {path.name: path.stat().st_size for path in shipped.FOLDER.iterdir()}
    assert set(sizes) == {shipped.file_name(*case) for case in EVERY}
    assert max(sizes.values()) < 2e6
    assert sum(sizes.values()) < 8e6


@pytest.mark.parametrize(
    "change",
    [{"published": {**xu.SEVEN.published, "seed": 1}}, {"data": xu.HOLD_OUT.data}, {"name": "absent"}],
)
def test_a_file_is_never_shown_for_another_experiment(change):
    assert shipped.shipped(xu.STUDY, replace(xu.SEVEN, **change), "published") is None
