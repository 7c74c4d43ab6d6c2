"""How a user's estimator reaches a worker: with its code, which the worker lacks or holds unedited."""

import functools
import io
import os
import pickle
import sys
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import cloudpickle
import numpy as np


@dataclass(frozen=True)
class Packed:
    content: bytes = field(repr=False)
    imported: frozenset[str] = frozenset()  # the user's packages that it may still import by name
    sender: int = field(default_factory=os.getpid)

    def opened(self) -> Any:
        if os.getpid() != self.sender:  # a warm worker may hold them from before an edit
            for name in [name for name in sys.modules if name.partition(".")[0] in self.imported]:
                del sys.modules[name]
        return pickle.loads(self.content)


def pack(estimator: Any, copied: Collection[str], imported: Collection[str]) -> Packed:
    """The code of the `copied` modules goes with it, as that of a notebook always does."""
    file, loaded = io.BytesIO(), sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as undo:
        for name in loaded & set(copied):
            cloudpickle.register_pickle_by_value(sys.modules[name])
            undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        _Pickler(file).dump(estimator)
    return Packed(file.getvalue(), frozenset(name.partition(".")[0] for name in imported) - {"__main__"})


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, functools._lru_cache_wrapper):  # which would travel by name
            return functools.cache, (obj.__wrapped__,)
        if isinstance(obj, np.ufunc):  # SciPy's name no module, and `pickle` might find them in the user's
            own = obj.__name__
            for name, module in list(sys.modules.items()):
                if name.startswith("scipy.") and getattr(module, "__dict__", {}).get(own) is obj:
                    return resolve_name, (f"{name}:{own}",)
        pieces = super().reducer_override(obj)
        if pieces is not NotImplemented and pieces[0] is cloudpickle.cloudpickle._make_skeleton_class:
            # With its tracking id, a class would be written over the one that came before it.
            make, (*definition, _, extra), *rest = pieces
            return make, (*definition, None, extra), *rest
        return pieces
