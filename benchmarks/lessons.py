"""Each lesson's answer, and how long it takes from cold: a new process, new workers and an empty store.

python -m benchmarks.lessons
"""

import os
import subprocess
import sys
import tempfile
import time

from mammobench.core.storage import PACKAGE

# These lessons open before their effect shows, so their controls are moved on.
MOVED_ON = {"noise": "1000", "views": "3", "shuffles": "10", "lesson_prevalence": "0.5%"}


def one(label: str) -> None:
    import psutil
    from streamlit.testing.v1 import AppTest

    from mammobench.core.workspace import close_workspaces

    app = AppTest.from_file(PACKAGE / "pages" / "lessons.py", default_timeout=120)
    app.query_params.update(MOVED_ON, lesson=label)
    while not app.run().get("plotly_chart"):
        assert not app.exception, app.exception
        time.sleep(0.2)
    this = psutil.Process()
    cpu = sum(sum(each.cpu_times()[:2]) for each in (this, *this.children(recursive=True)))
    answer = app.subheader[0].value.replace("\\", "")
    print(f"| {label} | {answer} | {time.time() - this.create_time():.1f} | {cpu:.1f} |")
    close_workspaces()


def main() -> None:
    from mammobench.pages.views.lessons import LESSONS

    print("| Lesson | Its answer | Seconds | CPU seconds |\n| --- | --- | --- | --- |", flush=True)
    for label in LESSONS:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-m", "benchmarks.lessons", label]
            subprocess.run(command, env=os.environ | {"MAMMOBENCH_CACHE": cache}, check=True)


if __name__ == "__main__":
    one(sys.argv[1]) if sys.argv[1:] else main()
