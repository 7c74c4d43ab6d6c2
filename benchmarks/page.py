"""The Compare page against a static Streamlit page that only draws the same figure and table.

    python -m benchmarks.page

Times a slider move in Chromium, then thirty visitors while a CNN trains, then memory over 1,000 reruns.
"""

import io
import random
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from statistics import median

import numpy as np
import psutil
import pyarrow as pa

from benchmarks.timing import empty_cache, seconds
from benchmarks.visitor import Visitor
from mammobench.core import api
from mammobench.core.analysis.compare.gather import gather
from mammobench.core.stats.metrics import intervals
from mammobench.core.stats.resampling import lead
from mammobench.core.workspace import close_workspaces
from tests.pages.browser import ROOT, chromium, serving, settle

COUNTS = range(5, 10)
VISITORS, MOVES, PAUSE = 30, 10, (1, 3)
TRAINING = "dataset=Phantoms+(synthetic):+malignancy&roi_reducers=No+reducer&roi_classifiers=CNN&repeats=9"
STATIC = """
import json, pathlib
import pandas as pd, plotly.graph_objects as go, streamlit as st

@st.cache_resource
def drawn(count):
    here = pathlib.Path(__file__).parent
    figure = go.Figure(json.loads((here / f"{count}.json").read_text()))
    return (here / f"{count}.md").read_text(), figure, pd.read_parquet(here / f"{count}.parquet")

st.set_page_config(layout="wide")
answer, figure, table = drawn(st.sidebar.select_slider("Features", range(5, 10)))
st.subheader(answer)
st.plotly_chart(figure, key="chart")
st.dataframe(table, hide_index=True, height=458)
"""
REPAINTED = """count => new Promise((done, fail) => {
    const label = new RegExp(`PCA.?[(]${count}[)]`);
    const drawn = () => label.test(document.querySelector('.js-plotly-plot')?.textContent)
        && document.querySelector('[data-test-script-state="notRunning"]');
    const check = () => requestAnimationFrame(drawn() ? () => done(performance.now() - pressed) : check);
    check();
    setTimeout(() => fail(new Error(`the chart never showed ${count} features`)), 10000);
})"""


def verdict(what, ours, static, target):
    met = "met" if ours <= target * static else "MISSED"
    times = f"{1000 * ours:.0f} ms against {1000 * static:.0f} ms"
    print(f"{what}: {times}: {ours / static:.2f}x (target at most {target:.2f}x, {met})", flush=True)


def copy_figures(address, folder):
    """Writes the static page. Gives the server's time for each first look at stored results."""
    shutil.copytree(ROOT / ".streamlit", folder / ".streamlit")
    (folder / "static.py").write_text(STATIC)
    times = []
    with Visitor(address) as visitor:
        visitor.settle()
        for count in reversed(COUNTS):
            time.sleep(1)
            times.append(visitor.slide("Features", count))
            (folder / f"{count}.md").write_text(visitor.find("heading")[0].body)
            (folder / f"{count}.json").write_text(visitor.find("plotly_chart")[0].spec)
            table = visitor.find("dataframe")[0].arrow_data.data
            pa.ipc.open_stream(io.BytesIO(table)).read_pandas().to_parquet(folder / f"{count}.parquet")
    return times[:-1]


def statistics_seconds():
    results = api.run("wdbc")

    def once():
        held_out = gather(results, next(iter(results.splits)), results.finished())
        return seconds(lambda: (intervals(held_out), lead(held_out, "accuracy")))

    return median(once() for _ in range(9))


def repaints(addresses):
    """Each page's median seconds from a key press on the slider to the new chart, taking turns."""
    times = {address: [] for address in addresses}
    with chromium() as browser:
        for address in addresses * 4:
            with closing(browser.new_page(viewport={"width": 1280, "height": 1000})) as page:
                page.goto(address)
                settle(page)
                page.evaluate("addEventListener('keydown', () => window.pressed = performance.now(), true)")
                for key, count in [
                    *(("Right", n) for n in COUNTS[1:]),
                    *(("Left", n) for n in COUNTS[-2::-1]),
                ] * 2:
                    page.wait_for_timeout(300)
                    page.get_by_role("slider", name="Features").press(f"Arrow{key}")
                    times[address].append(page.evaluate(REPAINTED, count) / 1000)
    return [median(each) for each in times.values()]


def classroom(address, visit):
    def one(number):
        with Visitor(address) as visitor:
            visitor.settle()
            return visit(visitor, random.Random(number)), visitor.errors

    with ThreadPoolExecutor(VISITORS) as pool:
        times, errors = zip(*pool.map(one, range(VISITORS)), strict=True)
    assert not any(errors), errors
    return np.quantile(np.concatenate(times), 0.95)


def move_about(visitor, dice):
    return [
        time.sleep(dice.uniform(*PAUSE)) or visitor.slide("Features", dice.choice(COUNTS))
        for _ in range(MOVES)
    ]


def ask_the_same(visitor, dice):
    visitor.slide("Features", 20)
    return [visitor.settle()]


def under_load(address, static, cache):
    with Visitor(
        address,
        TRAINING,
    ) as trainer:
        trainer.settle()
        trainer.click("Run")
        time.sleep(10)
        verdict(
            "30 visitors, 95th percentile", classroom(address, move_about), classroom(static, move_about), 2
        )
        with closing(sqlite3.connect(cache / "results" / "cache.db", isolation_level=None)) as store:
            store.executescript(
                "CREATE TABLE again (key); "
                "CREATE TRIGGER twice AFTER UPDATE OF value ON Cache "
                "BEGIN INSERT INTO again VALUES (NEW.key); END"
            )
            wait = classroom(address, ask_the_same)
            (again,) = store.execute("SELECT COUNT(*) FROM again").fetchone()
        print(f"30 equal new requests: answered in {wait:.1f} s; {again} fits were computed twice; no errors")
        trainer.rerun()
        print("Meanwhile:", trainer.find("progress")[0].text.replace("\\", ""))
        trainer.click("Cancel")


def memory(address, pid):
    sizes = []
    with Visitor(address) as visitor:
        visitor.settle()
        for rerun in range(1001):
            visitor.slide("Features", COUNTS[rerun % len(COUNTS)])
            if rerun % 250 == 0:
                sizes.append(f"{psutil.Process(pid).memory_info().rss / 1e6:.0f}")
    print(f"Server memory every 250 reruns: {', '.join(sizes)} MB")


def main():
    with empty_cache() as cache, ExitStack() as stack:
        api.run("wdbc", features=range(COUNTS[0] - 1, COUNTS[-1] + 2))
        api.run("wdbc", features=COUNTS, folds=[4, 6])  # or the server would compute these while idle
        statistics = statistics_seconds()
        close_workspaces()
        server, address = stack.enter_context(serving(cache))
        whole = median(copy_figures(address, cache / "static"))
        verdict("A stored page, with and without intervals and ties", whole, whole - statistics, 4 / 3)
        _, static = stack.enter_context(serving(cache, cache / "static" / "static.py"))
        verdict("Slider to repaint", *repaints([address, static]), 1.3)
        under_load(address, static, cache)
        memory(address, server.pid)


if __name__ == "__main__":
    main()
