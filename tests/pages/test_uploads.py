"""Who can open an upload, by which address, and what is left of it."""

import shutil

import pytest

from mammobench.core import api
from mammobench.core.data import limits, owners, uploads
from mammobench.core.engine import saved
from mammobench.core.workspace import workspace
from tests.data.test_owners import LDA, hospitals
from tests.pages.browser import ROOT
from tests.pages.test_data import widget
from tests.report.cohorts import two_hospitals

pytestmark = pytest.mark.usefixtures("empty_cache")
SMALL = {"reducers": ["No reducer"], "classifiers": ["LDA"]}
NOT_HERE = "This address names an upload that this browser does not have."


def address_of(page):
    return {
        key: page.app.query_params[key] for key in ("dataset", "external") if key in page.app.query_params
    }


def test_an_address_opens_its_own_upload_or_says_why_not(open_page):
    (first, _), (twin, _), _ = hospitals(), hospitals(), hospitals("bob")
    workspace().erase(first.token)
    assert NOT_HERE in open_page("data", dataset=f"Upload: {first.label}").text
    assert NOT_HERE in open_page("data", "bob", dataset=f"Upload: {twin.label}").text
    assert "It holds 160 cases" in open_page("data", dataset=f"Upload: {twin.label}").answer


def test_a_second_file_stays_with_its_dataset_and_can_be_set_aside(open_page):
    table, second = hospitals()
    page = open_page("compare", dataset=f"Upload: {table.label}", **SMALL)
    assert "york.csv" in page.text
    widget(page, "selectbox", "Second file").select("None")
    assert "5-fold" in page.settle().text
    assert uploads.exists(second.token)
    assert "york.csv" not in open_page("compare", **SMALL).text
    stranger = open_page("compare", "bob", external=second.label, **SMALL)
    assert f"names the second file {second.label}, which this page is without" in stranger.text


def test_a_refused_second_file_is_the_first_thing_on_the_page(open_page):
    page = open_page("compare", **SMALL)
    widget(page, "file_uploader", "Second file").set_value(("b.csv", b"a,class\n1,M\n2,B\n", "text/csv"))
    first = next(each for each in page.settle().settle().app.main if each.type in ("error", "subheader"))
    assert first.value.replace("\\", "").startswith("b.csv was refused, and is not used below. b.csv lacks")
    assert uploads.folders() == []


def test_a_second_file_with_an_outcome_in_doubt_is_asked_about(open_page):
    table, second = hospitals()
    workspace().erase(second.token)
    content = two_hospitals()[1].rename(columns={"diagnosis": "reader"}).to_csv(index=False).encode()
    page = open_page("compare", dataset=f"Upload: {table.label}", **SMALL)
    widget(page, "file_uploader", "Second file").set_value(("b.csv", content, "text/csv"))
    assert "b.csv needs an answer" in page.settle().text
    widget(page, "selectbox", "Second file's outcome").select("none")
    assert page.settle().answer == "1 method scored 100 cases of the second file."


def test_a_reader_can_only_read_and_only_while_it_is_shared(open_page):
    table, _ = hospitals()
    owner = open_page("data", show="Your uploads")
    assert owner.answer == "This browser has 2 uploads on the server."
    assert f"Second file for {table.label}" in owner.text
    widget(owner, "button", "Make a link").click()
    secret = owner.settle().app.code[0].value.rpartition("share=")[2]

    reader = open_page("compare", "bob", share=secret, **SMALL)
    assert "york.csv" in reader.text
    assert "share" not in reader.app.query_params
    assert "Remove" not in [button.label for button in reader.app.button]
    listed = open_page("data", "bob", show="Your uploads")
    assert [button.label for button in listed.app.button] == ["Compare", "Remove from my list"]

    widget(owner, "button", "Stop sharing").click().run()
    assert NOT_HERE in reader.settle().text
    assert "no longer shared" in open_page("compare", "bob", share=secret).text


def test_sharing_what_another_tab_has_deleted_shows_that_it_is_gone(open_page):
    table, _ = hospitals()
    page = open_page("data", show="Your uploads")
    workspace().erase(table.token)
    widget(page, "button", "Make a link").click()
    assert page.settle().answer == "This browser has no upload on the server."
    assert uploads.folders() == []


def test_browsers_with_no_cookie_do_not_share_their_runs(open_page, monkeypatch):
    asked, watch = [], workspace().watch
    monkeypatch.setattr(
        workspace(), "watch", lambda plan, who, last: asked.append(who) or watch(plan, who, last)
    )
    for seed in "12":
        open_page("compare", "", seed=seed, folds="2", **SMALL)
    assert len({*asked} - {""}) == 2


def test_a_kept_tables_columns_can_be_changed_and_all_its_results_go_with_it(open_page):
    table, _ = hospitals()
    api.run(workspace().upload(table.token), **LDA)
    page = open_page("data", dataset=f"Upload: {table.label}")
    widget(page, "button", "Change columns").click()
    widget(page.settle(), "multiselect", "Columns to leave out").select("age")
    widget(page.settle(), "button", "Save and compare").click().run()
    assert "with 3 features" in open_page("data", dataset=f"Upload: {table.label}").answer
    page = open_page("data", show="Your uploads")
    widget(page, "button", "Change columns").click()
    assert widget(page.settle(), "multiselect", "Columns to leave out").value == ["age"]
    api.run(workspace().upload(table.token), **LDA)
    assert len(workspace().manager.store.results) == 10
    workspace().erase(table.token)
    assert len(workspace().manager.store.results) == 0


def test_an_opened_comparison_outlives_its_tab(open_page):
    content = saved.to_bytes(api.run("wbc", **LDA))
    page = open_page("compare", **SMALL)
    widget(page, "file_uploader", "Open a saved comparison").set_value(("mine.mammobench", content, "x/y"))
    label = widget(page.settle(), "selectbox", "Dataset").value
    assert label == f"Upload: {owners.readable_by('ann')[0].label}"
    assert "It holds 699 cases" in open_page("data", dataset=label).answer


def test_with_no_room_or_no_cookie_nothing_can_be_sent(open_page, monkeypatch):
    hospitals()
    monkeypatch.setattr(limits, "VISITOR_UPLOADS", (2, 10**9))
    for visitor, why in (("ann", "may keep 2 uploads, of 1 GB"), ("", "Allow cookies")):
        page = open_page("data", visitor, show="Add your own")
        assert why in page.text
        assert not page.app.file_uploader


def test_an_address_of_the_first_release_opens_once_with_its_stored_results(open_page, empty_cache):
    """That release wrote this cache: two tables of one name, and a second file and six fits of one."""
    shutil.unpack_archive(ROOT / "tests" / "uploads_format_1.zip", empty_cache)
    old = {"upload": ["a" * 32, "b" * 32], "dataset": "Yours: leeds.csv (2)", "external": "c" * 32}
    assert NOT_HERE in open_page("data", "", **old).text  # with no cookie, they would be lost for good

    page = open_page("data", **old)
    assert "with 3 features" in page.answer
    assert not [each for each in "abc" if each * 32 in str(page.app.query_params)]
    assert NOT_HERE in open_page("data", "bob", **old).text
    assert "with 3 features" in open_page("data", **old).answer
    assert [each.attached_to for each in owners.readable_by("ann")] == [uploads.salt_of("b" * 32), "", ""]

    server = workspace()
    first, store = server.upload("b" * 32), server.manager.store
    joined = server.with_second(first, "b" * 32, "c" * 32)
    assert [store.forget(each.digest) for each in (first, joined)] == [5, 1]
    assert "york.csv" in open_page("compare", **address_of(page), **SMALL).text
