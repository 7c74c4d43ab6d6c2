"""The parts of a report that a reviewer reads: their numbers, and what they must not give away."""

import html
import io
import re

import numpy as np
import pandas as pd
import pytest

from mammobench.core import api
from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.data.rois.phantoms import phantoms
from mammobench.core.data.second_file import with_second
from mammobench.core.engine import saved
from mammobench.core.report import document, why
from mammobench.core.report.cases import participants
from mammobench.core.report.document import to_html
from tests.engine.examples import made_up
from tests.report.cohorts import two_hospitals, written
from tests.report.test_report import words

FIRST, SECOND = two_hospitals()
ONE = {"reducers": "none", "classifiers": "logistic"}


def rows_of(table):
    return [[row[0].strip(), *row[1:]] for row in table.cells.to_numpy().tolist()]


def test_the_flow_accounts_for_every_row_of_both_files(run_here, tmp_path):
    first, second = FIRST.copy(), SECOND.copy()
    first.loc[[0, 1, 2], "diagnosis"], first.loc[[4, 5], "diagnosis"] = "", "uncertain"
    first.loc[6, "size"], second.loc[0, "diagnosis"], second.loc[[10, 11], "patient"] = np.nan, "", "P0040"
    data = api.load(written(first, tmp_path / "a.csv"), ignore="uncertain")
    results = run_here(with_second(data, written(second, tmp_path / "b.csv")), missing="drop", **ONE)
    used = first.drop([0, 1, 2, 4, 5, 6]), second.drop([0, 3, 5, 8, 10, 11])  # 5 has a new category
    sick = [int((each["diagnosis"] == "malignant").sum()) for each in used]
    analysed = [
        ["Left out: a missing value", "1", "3"],
        ["Left out: the patient is among the training cases too", "0", "2"],
        ["Cases analysed", "154", "94"],
        ["Labelled “malignant” (the positive class)", str(sick[0]), str(sick[1])],
        ["Labelled “benign”", str(154 - sick[0]), str(94 - sick[1])],
        ["Patients analysed", *(str(each["patient"].nunique()) for each in used)],
    ]
    found = participants(results)
    assert rows_of(found.flow) == [
        ["Rows read", "160", "100"],
        ["Left out: no outcome", "3", "1"],
        ["Left out: an outcome that is neither class", "2", "0"],
        *analysed,
    ]
    assert [each.cells.columns[1] for each in found.characteristics] == ["All (n = 154)", "All (n = 94)"]
    opened = participants(saved.read(io.BytesIO(saved.to_bytes(results))))
    assert rows_of(opened.flow)[:-1] == [["Cases in the data", "155", "99"], *analysed[:-1]]


def test_the_flow_of_a_given_split_and_of_a_task(run_here, tmp_path):
    part = np.where(FIRST.index < 101, "train", "test")  # one patient has a case in each
    table = FIRST.assign(part=np.where(FIRST.index < 4, "", part))
    results = run_here(api.load(written(table, tmp_path / "a.csv")), split_by="part", **ONE)
    assert rows_of(participants(results).flow)[:4] == [
        ["Rows read", "160"],
        ["Left out: no value of “part”", "4"],
        ["Left out: the patient is among the training cases too", "1"],
        ["Cases analysed", "155"],
    ]
    rois = phantoms(5)
    images = rois.dataset("malignancy")
    flow = rows_of(participants(run_here(images, reducers="none", classifiers="naive-bayes", folds=2)).flow)
    assert flow[:3] == [
        ["Images read", str(len(rois.files))],
        ["Left out: a class outside the task", str(rois.counts["normal"])],
        ["Images analysed", str(len(images))],
    ]


def test_characteristics_and_events_are_the_tables_own(run_here, tmp_path):
    table = FIRST.assign(birads=np.resize([2, 3, 4, 5], len(FIRST)), smoker=np.resize([0, 0, 1], len(FIRST)))
    table.loc[[0, 1], "birads"], table.loc[[5, 6, 7], "size"] = 0, np.nan
    found = participants(run_here(api.load(written(table, tmp_path / "a.csv")), reference="birads:4", **ONE))
    groups = table, table[table["diagnosis"] == "malignant"], table[table["diagnosis"] == "benign"]

    def counts(marks):
        return [f"{marks(each).sum()} ({marks(each).mean():.1%})" for each in groups]

    rows = rows_of(found.characteristics[0])
    at = [row[0] for row in rows].index
    sizes = ["{:.3g} ({:.3g} to {:.3g})".format(*each["size"].quantile([0.5, 0.25, 0.75])) for each in groups]
    assert rows[at("size") :][:2] == [["size", *sizes], ["Missing", *counts(lambda t: t["size"].isna())]]
    assert rows[at("density") + 1] == ["dense", *counts(lambda t: t["density"] == "dense")]
    assert rows[at("smoker") + 2] == ["1", *counts(lambda t: t["smoker"] == 1)]
    assert rows[at("birads (the reference)") + 5] == ["Missing", *counts(lambda t: t["birads"] == 0)]
    events = len(groups[1])
    assert f"{events} events" in found.events
    assert f"5 candidate predictors: {events / 5:.1f} events per predictor" in found.events
    assert ("under the customary 10" in found.events) == (events < 50)


def test_no_extreme_no_id_and_no_rare_category_is_in_a_report(run_here, finish, tmp_path):
    table = FIRST.copy()
    table.loc[0, ["size", "texture"]] = 777.123, -55.5
    table.loc[20:33, "density"] = "implant of Dr Jones"  # fourteen cases, but of seven patients
    table["marker"] = np.where(table.index < 12, 31337 + table.index, np.nan)  # of six patients
    data = api.load(written(table, tmp_path / "a.csv"), keep="marker")
    assert "marker" in data.feature_names
    report = to_html(run_here(data, **ONE), finish=finish)
    report = re.sub(r"(?s)<script>.*?</script>", "", report)  # the figures' numbers stay
    text = words(report)
    assert [each for each in ("Jones", "P00") if each in report] == []
    assert re.findall(r"(?<![\w.])(777|55\.5|31,?3\d\d|3\.13e\+04)(?!\d)", text) == []
    for said in ("Rarer values 14 (8.8%)", "1 category of too few patients", "[density is ", "leans most"):
        assert said in text


def test_the_report_has_the_reference_importance_and_equation(run_here, finish, tmp_path):
    data = api.load(written(FIRST, tmp_path / "a.csv"))
    results = run_here(data, reference="texture:0.5", tune=True, metric="auc", folds=2, **ONE)
    report = to_html(results, finish=finish)
    text, row = words(report), leaderboard(results).set_index("classifier").loc["reference"]
    against = text.partition("Against the reference")[2].partition("Tuning:")[0]
    assert "{auc:.3f} ({auc_low:.3f}–{auc_high:.3f})".format(**row) in against
    for said in ("leans most on “size”", "Tuning on inner folds of them chose C", "was permuted", "blind to"):
        assert said in text
    assert "× size" in html.unescape(re.search(r'(?s)<pre id="equation">(.*?)</pre>', report)[1])
    assert re.findall(r"<b>Table (\d+)", report) == [
        str(each + 1) for each in range(report.count("<table class"))
    ]


@pytest.mark.parametrize("is_asked", [False, True])
def test_slow_importance_waits_to_be_asked_for(run_here, finish, monkeypatch, is_asked):
    monkeypatch.setattr(why, "UNASKED_SECONDS", 0)
    text = words(to_html(run_here(made_up(), **ONE), finish=finish, importance=is_asked))
    assert ("Fall in AUC" in text, "Importance was left out" in text) == (is_asked, not is_asked)


def test_a_copied_table_is_plain_whatever_the_pages_colours(browser, run_here, tmp_path, monkeypatch):
    monkeypatch.setattr(document, "get_plotlyjs", str)  # the tables do not need it
    (tmp_path / "report.html").write_text(to_html(results := run_here(made_up(), **ONE)), "utf-8")
    with browser.new_context(color_scheme="dark") as context:
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        page.evaluate(
            "document.addEventListener('paste', e => window.pasted = "
            "['text/html', 'text/plain'].map(kind => e.clipboardData.getData(kind)))"
        )
        page.get_by_role("button", name="Copy").last.click()
        page.keyboard.press("ControlOrMeta+V")
        markup, text = page.wait_for_function("() => window.pasted").json_value()
    assert re.findall(r"class=|color|font-family|<button|colspan", markup) == []
    assert markup.count("<tr") == 7
    pasted = pd.read_csv(io.StringIO(text), sep="\t", skiprows=1)
    assert pasted.equals(participants(results).characteristics[0].cells)
