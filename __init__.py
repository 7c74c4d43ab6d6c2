"""Compare machine-learning methods for breast-cancer diagnosis. See `compare` and `run`."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    # Loaded on first use, so that `mammobench --help` imports no scientific library.
    if name not in ("app", "core", "pages") and (name == "__all__" or not name.startswith("_")):
        api = import_module(".core.api", __name__)
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
