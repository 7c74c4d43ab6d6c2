"""Workers that outlive their job manager, since each new one would load scikit-learn anew."""

from collections import defaultdict
from contextlib import contextmanager
from itertools import chain
from typing import ClassVar

import pytest

from mammobench.core.engine.jobs.workers import LocalPool, Process
from mammobench.core.workspace import close_workspaces


class HandedOn(Process):
    resting: ClassVar = defaultdict(list)  # by lane

    def kill(self):
        if self._last.done() and not self._last.exception():
            self.resting[self.lane].append(self)
        else:
            super().kill()

    @classmethod
    def of(cls, lane):
        try:
            return cls.resting[lane].pop()
        except IndexError:
            return cls(lane)


@contextmanager
def workers_from(start):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LocalPool, "worker", staticmethod(start))
        yield


def stop_all():
    close_workspaces()
    for worker in chain(*HandedOn.resting.values()):
        Process.kill(worker)
