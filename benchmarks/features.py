"""Each feature through the API, the command line and the page, on small and large inputs.

    python -m benchmarks.features

The inputs are drawn from a seed. Every interface gets an empty store, and is then timed again from it.
"""

import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.images import PeakMemory, grown
from benchmarks.timing import empty_cache, seconds
from benchmarks.visitor import Visitor
from mammobench.core import api
from mammobench.core.data import registry
from mammobench.core.engine.store import clear_store
from mammobench.core.methods import catalogue
from mammobench.core.workspace import close_workspaces
from tests.pages.browser import serving

TABLES = [(116, 9), (200, 5000), (11_000, 30), (110_000, 30)]
ROIS = [200, 11_218]
METHODS = {"reducers": ["pca"], "classifiers": ["logistic", "lda", "naive-bayes"]}
PAGES = ("inspect", "data", "sweep")


def command(*words):
    line = [Path(sys.executable).with_name("mammobench"), *words]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


def table_file(rows, columns, folder):
    X, y = make_classification(rows, columns, n_informative=5, flip_y=0.05, random_state=rows)
    path = folder / f"table-{rows}x{columns}.csv"
    frame = pd.DataFrame(X.round(4)).add_prefix("x").copy()
    frame.assign(diagnosis=["malignant" if ill else "benign" for ill in y]).to_csv(path, index=False)
    return "table", path


def roi_folder(count, folder):
    from PIL import Image

    data, path = grown([api.load("phantoms")], count, folder / "grown.npy"), folder / f"rois-{count}"
    path.mkdir()
    files = [f"{case}.png" for case in range(count)]
    for case, file in enumerate(files):
        Image.fromarray((255 * data.features[case : case + 1][0]).astype("uint8")).save(
            path / file, compress_level=1
        )
    labels = ["malignant" if ill else "benign" for ill in data.truth]
    pd.DataFrame({"file": files, "label": labels, "patient": data.groups}).to_csv(
        path / "labels.csv", index=False
    )
    return "rois", path


def through_the_api(name, cache):
    memory = PeakMemory()
    times = {"API cold": seconds(lambda: api.compare(name, **METHODS)), "API MB": memory.stop() / 1e6}
    times["API stored"] = seconds(lambda: api.compare(name, **METHODS))
    results = api.run(name, **METHODS)
    times["API save"] = seconds(lambda: api.save(results, cache / "out.mammobench"))
    times["API open"] = seconds(lambda: api.open_saved(cache / "out.mammobench"))
    return times


def through_the_command_line(name, cache):
    line = [
        "run",
        name,
        *(word for kind, names in METHODS.items() for word in (f"--{kind}", ",".join(names))),
    ]
    times = {"CLI cold": command(*line), "CLI stored": command(*line, "--csv", cache / "out.csv")}
    return times | {
        f"CLI --{kind}": command(*line, f"--{kind}", cache / "out") for kind in ("scores", "report")
    }


def through_the_page(name, address):
    listed = next(each for each in registry.listed() if each.name == name)
    query = {"dataset": f"{listed.label}: {listed.task}" if listed.task else listed.label}
    for kind, names in METHODS.items():
        labels = [catalogue.method(each).label for each in names]
        query |= {prefix + "roi_" * bool(listed.task) + kind: labels for prefix in ("", "sweep_")}
    times = {}
    for page in ("", *PAGES):
        with Visitor(address, urlencode(query, doseq=True), page) as visitor:
            spent = visitor.settle()
            if visitor.find("button", "Run"):
                spent += visitor.click("Run") + visitor.settle()
            times |= {
                f"{page or 'compare'} first": spent,
                f"{page or 'compare'} again": time.sleep(0.6) or visitor.rerun(),
            }
            assert not visitor.errors, visitor.errors
    return times


def main():
    rows = {}
    with empty_cache() as cache:
        inputs = [*(table_file(*size, cache) for size in TABLES), *(roi_folder(size, cache) for size in ROIS)]
        for kind, path in inputs:
            times = rows[path.stem] = {"CLI import": command("import", kind, path, "--name", path.stem)}
            api.compare("wdbc", **METHODS)  # which warms the workers
            times |= through_the_api(path.stem, cache)
            close_workspaces()
            clear_store(cache)
            times |= through_the_command_line(path.stem, cache)
            clear_store(cache)
        with serving(cache) as (_, address):
            for name, times in rows.items():
                times |= through_the_page(name, address)
    print(f"Seconds, but for MB:\n{pd.DataFrame(rows).round(2).to_string()}")


if __name__ == "__main__":
    main()
