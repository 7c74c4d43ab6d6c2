"""CPU seconds from a CSV file to a dataset, beside pandas.read_csv. Run: python -m benchmarks.tables"""

import time
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from mammobench.core.api import load
from mammobench.core.data.checks import run_checks

FILES = [(110_000, 30, ";", ","), (1_000_000, 15, ",", "."), (200, 20_000, ",", ".")]


def seconds(work, repeat=1):
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeat, number=1))


def main():
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        path.write_text("size,diagnosis\n1,M\n2,B\n")
        load(path)  # so that no import is timed
        for rows, columns, delimiter, mark in FILES:
            frame = pd.DataFrame(random.normal(size=(rows, columns)).round(5)).add_prefix("f")
            frame = frame.assign(diagnosis=random.choice(["M", "B"], rows))
            frame.to_csv(path, index=False, sep=delimiter, decimal=mark)
            print(
                f"{rows:>9,} x {columns:<6,} 1{mark}5"
                f"  dataset {seconds(partial(load, path)):.2f}"
                f"  pandas {seconds(partial(pd.read_csv, path, sep=delimiter, decimal=mark)):.2f}"
                f"  checks {seconds(partial(run_checks, load(path))):.2f}"
            )


if __name__ == "__main__":
    main()
