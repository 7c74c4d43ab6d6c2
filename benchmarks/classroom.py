"""One server, several visitors: do a long run and a stuck solver hold up a third, and does memory return?

python -m benchmarks.classroom [fairness] [memory]
"""

import sys
import threading
import time
from contextlib import contextmanager, redirect_stdout
from itertools import count
from statistics import median

import numpy as np
import pandas as pd
import psutil

from benchmarks.features import table_file
from benchmarks.timing import empty_cache
from benchmarks.visitor import Visitor
from mammobench.core.cli.main import main as command
from tests.pages.browser import serving

PLAIN = "reducers=No+reducer&classifiers="
# Each fit takes half a minute, so a worker that holds one is not soon free.
LONG_RUN = f"{PLAIN}Random+forest&dataset=large&repeats=32&random-forest.trees=100"
# Estimated at a second a fit, and under the early stop: each runs to the solver's limit.
STUCK = f"{PLAIN}Linear+SVM&dataset=platelets&scale=false&svm-linear.C=0.001&repeats=2"
ASKED = {
    "Cold WDBC + LDA": (f"{PLAIN}LDA", 3, 7),
    "A forest in five short fits": (f"{PLAIN}Random+forest&random-forest.trees=1000", 4, 1),
    "A forest in one long fit": (
        f"{PLAIN}Random+forest&dataset=small&split=Hold-out&random-forest.trees=300",
        4,
        3,
    ),
}
SEEDS = count(1)


def keep(name, path):
    with redirect_stdout(None):
        assert command(["import", "table", str(path), "--name", name]) == 0


def platelets(folder):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal([60, 27, 260_000, 7000], [10, 4, 60_000, 1500], (300, 4)).round())
    table = table.add_prefix("x").assign(diagnosis=random.choice(["benign", "malignant"], 300))
    table.to_csv(folder / "platelets.csv", index=False)
    return folder / "platelets.csv"


def cold_seconds(address, query, tries):
    """From the request to the whole page, with a new seed each time."""
    times = []
    for _ in range(tries):
        time.sleep(1)  # for the last request's prefetch
        with Visitor(address, f"{query}&seed={next(SEEDS)}") as visitor:
            times.append(visitor.settle())
            assert (visitor.errors, visitor.find("button", "Run")) == ([], [])
    return median(times)


@contextmanager
def waiting(visitor):
    """Keeps the visitor's page open, as a browser's polling does."""
    done = threading.Event()

    def poll():
        while not done.wait(3):
            visitor.rerun()

    (thread := threading.Thread(target=poll)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def fairness(cache):
    keep("large", table_file(60_000, 30, cache)[1])
    keep("small", table_file(5000, 30, cache)[1])
    keep("platelets", platelets(cache))
    with (
        serving(cache) as (_, address),
        Visitor(address, LONG_RUN) as first,
        Visitor(address, STUCK) as second,
    ):
        cold_seconds(address, f"{PLAIN}LDA", 2)  # the server's own imports
        alone = {name: cold_seconds(address, query, tries) for name, (query, _, tries) in ASKED.items()}
        print("Alone:", ", ".join(f"{each:.2f} s" for each in alone.values()), flush=True)
        first.settle()
        print("The first visitor presses", first.find("button", "Run")[0].label)
        first.click("Run")
        second.rerun()
        with waiting(second):
            for name, (query, target, tries) in ASKED.items():
                ratio = (shared := cold_seconds(address, query, tries)) / alone[name]
                verdict = f"target at most {target}x, {'met' if ratio <= target else 'MISSED'}"
                print(
                    f"{name}: {shared:.2f} s against {alone[name]:.2f} s alone: {ratio:.2f}x ({verdict})",
                    flush=True,
                )
        for who, visitor in (("long run", first), ("stuck solver", second)):
            visitor.rerun()
            print(f"Meanwhile the {who}:", visitor.find("progress")[0].text.replace("\\", ""))


def memory(cache):
    """Repeats and Folds on 100,000 rows, with methods too slow to start unasked."""
    keep("large", table_file(100_000, 15, cache)[1])
    moves = [("Repeats", count) for count in (*range(2, 21, 3), 50, 100)]
    moves += [("Folds", 20), ("Repeats", 5), ("Folds", 17), ("Folds", 14), ("Folds", 10)]
    with serving(cache) as (server, address), Visitor(address, f"dataset=large&{PLAIN}RBF+SVM") as visitor:
        sizes, offered = [], 0
        for label, value in [("", 0), *moves]:
            slider = visitor.find("slider", label)[0] if label else None
            visitor.rerun(slider, double_array_value={"data": [value]})
            visitor.rerun()  # the whole page, and not only the slider's fragment
            sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
            offered += bool(visitor.find("button", "Run"))
        assert not visitor.errors
    print(f"Server memory after each move, in MB: {', '.join(f'{size:.0f}' for size in sizes)}")
    left, most = sizes[-1] - sizes[0], max(sizes) - sizes[0]
    verdict = f"target within 300 MB, {'met' if left <= 300 else 'MISSED'}"
    print(f"{offered} of {len(sizes)} offered Run. It is left {left:.0f} MB larger ({verdict})")
    print(f"The largest reading on the way was {most:.0f} MB above the start")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("fairness", "memory"):
        with empty_cache() as folder:
            {"fairness": fairness, "memory": memory}[part](folder)
