"""What tuning by AUC, over the default spaces, adds to each classifier's AUC on the real tables.

    python -m benchmarks.gains DATA/tables [--most-cases 11183] [--classifiers logistic,lda]

It uses the result store, so an interrupted run goes on where it stopped.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.model_selection import train_test_split

from mammobench.core import api
from mammobench.core.analysis.compare.leaderboard import leaderboard
from mammobench.core.methods import catalogue

# Each dataset once: the folder's other files are WBC and WDBC in other formats.
TABLES = {
    "coimbra.csv": {"positive": "2"},
    "wpbc.data": {"positive": "R", "drop": "time"},
    "breast-cancer.data": {},
    "wdbc.data": {},
    "breast-cancer-wisconsin.data": {"positive": "4"},
    "mammographic_masses.data": {"positive": "1"},
    "mammography.csv": {"positive": "1"},
}
SEEDS = (0, 1, 2)
MOST_LOSS = 0.005


def sampled(path, reading, most, seed):
    """The table, or of a larger one `most` rows, with the classes in their shares."""
    data = api.load(path, **reading)
    if len(data) <= most:
        return data
    lines = path.read_text().splitlines()
    heading, rows = lines[: -len(data)], lines[-len(data) :]
    rows, _ = train_test_split(rows, train_size=most, stratify=data.truth, random_state=seed)
    with TemporaryDirectory() as folder:
        (sample := Path(folder, path.name)).write_text("\n".join(heading + rows))
        return api.load(sample, **reading)


def aucs(data, classifiers, seed):
    tuned = api.run(data, reducers="none", classifiers=classifiers, tune=True, metric="auc", seed=seed)
    if failed := [each.note for each in tuned.outcomes if each.status != "ok"]:
        sys.exit(failed[0])
    untuned = replace(tuned, outcomes=tuple(replace(each, fits=each.untuned) for each in tuned.outcomes))
    found = {
        name: leaderboard(results, ties=False).set_index("classifier").loc[classifiers, "auc"]
        for name, results in (("untuned", untuned), ("tuned", tuned))
    }
    return pd.DataFrame(found).reset_index()


def main():
    tunable = [name for name, entry in catalogue.CLASSIFIERS.items() if entry.space]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gains", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--most-cases", type=int, default=2000, help="a larger table is sampled")
    parser.add_argument("--classifiers", type=lambda text: text.split(","), default=tunable)
    args = parser.parse_args()
    parts = []
    for name, reading in TABLES.items():
        for seed in SEEDS:
            data = sampled(args.folder / name, reading, args.most_cases, seed)
            parts.append(aucs(data, args.classifiers, seed).assign(table=Path(name).stem))
        print(f"{name}: {len(data):,} cases, {data.n_columns} columns", flush=True)
    rows = pd.concat(parts).eval("gain = tuned - untuned")
    means = rows.groupby("classifier", sort=False)[["untuned", "tuned", "gain"]].mean()
    by_table = rows.pivot_table("gain", "classifier", "table", sort=False)
    print(means.join(by_table).round(4).to_string())
    worst = means["gain"].min()
    print(
        f"Smallest mean gain {worst:+.4f} (target -{MOST_LOSS}, {'met' if worst >= -MOST_LOSS else 'MISSED'})"
    )


if __name__ == "__main__":
    main()
