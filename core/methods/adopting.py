"""From what a user gives, as keywords or in a methods file, to names that carry their entries."""

import inspect
import re
import sys
import textwrap
import traceback
import uuid
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from mammobench.core.errors import InputError, unknown_name
from mammobench.core.options import each_of

from .own import Own, Recipe, Role, own_among

ROLES: dict[str, Role] = {"reducers": "reducer", "classifiers": "classifier"}
MOST_WRITTEN = 1000  # characters
FILE_MODULE = "mammobench_methods"
_ANSWERS = {"classifier": ("predict_proba", "decision_function", "predict"), "reducer": ("transform",)}


def names_of(given: Any, role: Role, file: str = "") -> list[str]:
    """Of a name, an estimator, a list of either, or a dict of name to either."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        items = [given] if hasattr(given, "fit") else each_of(given)
        pairs = [(_usual_name(each) if hasattr(each, "fit") else each, each) for each in items]
    names: list[str] = []
    for name, each in pairs:
        if not isinstance(name, str):
            raise InputError(
                f"`{role}s=` must be names, estimators, or a dict of name to estimator, not {name!r}."
            )
        if isinstance(each, str) and each != name:
            raise InputError(f"A method of the catalogue keeps its name. Write {each!r}: {each!r}.")
        names.append(each if isinstance(each, str) else _adopted(name, each, role, file))
    if twice := [name for name in own_among(names) if names.count(name) > 1]:
        raise InputError(f"Two {role}s would be called {twice[0]}. Name them in a dict: {{'first': ..., }}.")
    return names


def _usual_name(estimator: Any) -> str:
    last = estimator.steps[-1][1] if isinstance(getattr(estimator, "steps", None), list) else estimator
    return (last if isinstance(last, type) else type(last)).__name__.lstrip("_")


def _adopted(name: str, given: Any, role: Role, file: str) -> Own:
    from .fingerprint import Fingerprint
    from .packing import pack

    estimator = _unfitted(name, given, role)
    found = Fingerprint(estimator)
    doubt = found.doubt
    try:
        packed = pack(estimator, found.modules, found.modules if doubt else ())
    except Exception as error:  # objects refuse to be pickled with any kind of exception
        doubt = f"its code cannot be copied ({error})"
        try:
            packed = pack(estimator, (), found.modules)
        except Exception:
            raise InputError(
                f"{name} cannot be sent to a worker: {error}. Make that object inside its fit method."
            ) from error
    recipe = Recipe(
        role=role,
        written=textwrap.shorten(_written(estimator), MOST_WRITTEN),
        key=uuid.uuid4().hex if doubt else found.digest,
        doubt=doubt,
        probabilities=hasattr(estimator, "predict_proba"),
        params={each: isinstance(value, float) for each, value in estimator.get_params().items()},
        libraries=sorted(found.libraries),
        file=file,
        packed=packed,
        estimator=estimator,
    )
    return Own(name, recipe)


def _written(value: Any) -> str:
    """With the parameters that are set. A library's own `repr` may list them all, and cut the list short."""
    if isinstance(value, type) or inspect.isroutine(value):
        return value.__name__
    if type(value) in (list, tuple):
        inside = ", ".join(map(_written, value))
        return f"[{inside}]" if type(value) is list else f"({inside}{',' * (len(value) == 1)})"
    if not hasattr(value, "get_params"):
        return re.sub(r" at 0x\w+", "", repr(value))
    usual = {
        name: each.default
        for kind in reversed(type(value).__mro__)
        for name, each in inspect.signature(vars(kind).get("__init__", lambda: None)).parameters.items()
    }
    params = value.get_params(deep=False).items()
    changed = (f"{name}={_written(each)}" for name, each in params if repr(each) != repr(usual.get(name)))
    return f"{type(value).__name__}({', '.join(changed)})"


def _unfitted(name: str, given: Any, role: Role) -> Any:
    """A copy that has learned nothing, and that keeps to one core, since each core has a worker."""
    from sklearn.base import RegressorMixin, clone

    if isinstance(given, type):
        raise InputError(f"{name} is a class. Give an estimator, as in {given.__name__}().")
    if not all(hasattr(given, method) for method in ("fit", "get_params", "set_params")):
        raise InputError(
            f"{name} is no scikit-learn estimator. It needs a fit method, and to inherit from BaseEstimator."
        )
    if not any(hasattr(given, method) for method in _ANSWERS[role]):
        other = "classifiers" if role == "reducer" else "reducers"
        raise InputError(f"{name} has no {_ANSWERS[role][-1]} method. Does it belong among the {other}?")
    if role == "classifier" and isinstance(given, RegressorMixin):
        raise InputError(f"{name} is a regressor, and a classifier is needed.")
    try:
        estimator = clone(given)
        params = estimator.get_params()
        estimator.set_params(**{each: 1 for each in params if each.endswith("n_jobs") and params[each]})
    except Exception as error:
        raise InputError(f"scikit-learn cannot copy {name}: {error}") from error
    return estimator


def read_methods(file: str | Path) -> dict[str, list[str]]:
    """Runs a methods file, and gives the names in its `reducers` and its `classifiers`."""
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"There is no methods file {file}. Check the path.")
    if str(path.parent) not in sys.path:  # for the modules beside it
        sys.path.append(str(path.parent))
    module = sys.modules[FILE_MODULE] = ModuleType(FILE_MODULE)  # where dataclasses and `pickle` look
    defined = vars(module)
    defined["__file__"] = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), defined)  # an import could take stale bytecode
    except (Exception, SystemExit) as error:
        lines = [
            each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == str(path)
        ]
        where = f", at line {lines[-1]}" if lines else ""
        raise InputError(f"{path.name} failed{where}: {type(error).__name__}: {error}") from error
    dicts = {name: defined.get(name, {}) for name in (*ROLES, "spaces")}
    if not all(isinstance(each, Mapping) for each in dicts.values()) or not any(map(dicts.get, ROLES)):
        raise InputError(
            f"{path.name} must define a dict `classifiers` or `reducers`, such as {{'mine': SVC()}}."
        )
    shown = (
        path.name if Path(file).is_absolute() or {"..", "~"} & {*Path(file).parts} else Path(file).as_posix()
    )
    found = {name: names_of(dicts[name], role, shown) for name, role in ROLES.items()}
    for setting, values in dicts["spaces"].items():
        owner, _, short = str(setting).partition(".")
        if not (names := next((each for each in found.values() if owner in own_among(each)), None)):
            raise InputError(f"`spaces` in {path.name} names {setting}. Write METHOD.PARAMETER, of its own.")
        names[names.index(owner)] = _searching(names[names.index(owner)], short, values)
    return found


def _searching(own: Any, param: str, values: Any) -> Own:
    known = {each.name: each for each in own.entry.params}
    if param not in known:
        raise unknown_name(f"{own} parameter", param, known)
    space = {**own.recipe.space, param: known[param].check_all(each_of(values), own)}
    return Own(own, replace(own.recipe, space=space))
