"""How each table method's time grows from 11,000 to 110,000 rows, beside the Run button's estimate.

    python -m benchmarks.growth [--most SECONDS]

One 80-20 split of 30 columns, in CPU seconds on one core.
"""

import argparse
import time

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.features import table_file
from benchmarks.timing import empty_cache
from mammobench.core import api
from mammobench.core.engine.batching import make_tasks
from mammobench.core.engine.experiment import Experiment
from mammobench.core.engine.fitting import run_task
from mammobench.core.engine.plan import Plan
from mammobench.core.engine.settings import Settings
from mammobench.core.engine.store import open_store
from mammobench.core.methods import catalogue

ROWS = (11_000, 110_000)
METHODS = [
    *(("none", name) for name in catalogue.DEFAULT_CLASSIFIERS["table"]),
    *((name, "lda") for name in catalogue.DEFAULT_REDUCERS["table"][1:]),
]


def main(most):
    table = {}
    with empty_cache() as cache, threadpool_limits(1):
        for rows in ROWS:
            data = api.load(table_file(rows, 30, cache)[1])
            for reducer, classifier in METHODS:
                plan = Plan(
                    Experiment(data, Settings.of(reducers=reducer, classifiers=classifier, test_size=0.2))
                )
                tasks = make_tasks(plan.units.values(), lambda key: False)
                row = table.setdefault(f"{reducer} + {classifier}", {})
                row[rows, "estimate"] = sum(task.seconds for task in tasks)
                if row[rows, "estimate"] < most:
                    start = time.process_time()
                    assert not any(run_task(task, open_store(cache / reducer)) for task in tasks)
                    row[rows, "seconds"] = time.process_time() - start
    print(pd.DataFrame(table).T.sort_index(axis=1).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--most", type=float, default=120, help="skip what is estimated to take longer")
    main(parser.parse_args().most)
