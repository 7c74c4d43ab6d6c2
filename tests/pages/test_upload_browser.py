"""An upload's whole life in a real browser, with names that would be markup if they were not kept text."""

from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
from playwright.sync_api import expect

from mammobench.core.data.wisconsin import wdbc
from tests.pages.browser import settle

ILL = "![a](/fetched.png) <b>ill</b> http://localhost/fetched"
WELL = "=1+1 *well* :streamlit: www.localhost.test a@b.test"
FILE = "*my* <i>cases.csv"
MARKUP = '[data-testid="stMain"] :is(a[target]:not([class*="modebar"]), img, em, i)'


def awkward_wdbc():
    names = [f"{name} <img src=/fetched.png> ![a](/fetched.png)" for name in wdbc().feature_names]
    table = pd.DataFrame(wdbc().features, columns=names)
    return table.assign(diagnosis=[ILL if sick else WELL for sick in wdbc().truth]).to_csv(index=False)


def test_from_upload_to_report_and_deletion(server, browser):
    address, cache = server
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url.partition("?")[0]))

    def answers(words):
        expect(page.get_by_test_id("stMain")).to_contain_text(words, timeout=30_000)
        settle(page)
        assert page.locator(MARKUP).count() == 0

    def go(name, words):
        page.get_by_role("link", name=name).first.click()
        answers(words)

    page.goto(f"{address}/?reducers=No+reducer&classifiers=LDA")
    answers("LDA finds 188 of 212 cancers")
    go("Data", "It holds 569 cases")
    page.get_by_role("radio", name="Add your own").click()
    file = {"name": FILE, "mimeType": "text/csv", "buffer": awkward_wdbc().encode()}
    page.locator("input[type=file]").set_input_files(file)
    answers("Which label of “diagnosis” means disease?")
    page.get_by_text("212 rows").click()
    answers(f"{FILE} is ready to compare: 569 cases with 30 features")
    page.get_by_role("button", name="Keep and compare").click()
    answers("LDA finds 188 of 212 cases labelled “![a](/fetched.png) <b>ill</b>")

    page.reload()
    answers("LDA finds 188 of 212 cases labelled")
    page.get_by_role("tab", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    report = Path(download.value.path()).read_text(encoding="utf-8")
    stored = cache / "uploads" / parse_qs(urlsplit(page.url).query)["upload"][0]
    assert stored.is_dir()
    assert "finds 188 of 212" in report
    assert "&lt;b&gt;ill" in report
    assert not [each for each in ("<b>ill", "<i>cases", stored.name) if each in report]

    page.reload()  # and then straight to another page, which has only the URL to go by
    answers("LDA finds 188 of 212 cases labelled")
    go("Data", "212 (37.3%) are cases labelled")
    page.reload()
    answers("212 (37.3%) are cases labelled")
    assert not [url for url in requests if "fetched" in url or not url.startswith((address, "blob:"))]

    page.get_by_text("Delete this upload").click()
    page.get_by_role("button", name="Delete for good").click()
    answers("212 (37.3%) are cancers")
    assert not stored.exists()
    assert "upload=" not in page.url
    page.close()
