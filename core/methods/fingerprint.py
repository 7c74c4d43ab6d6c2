"""A digest of an object with all the code and data that it can reach, the same in every process.

An installed library counts by its files' record. Any other code counts by what is loaded now, and not by its
source file, which a notebook lacks and an editor may have changed since.
"""

import dis
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution, packages_distributions
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

ALWAYS_STAMPED = ("mammobench", "numpy", "scipy", "sklearn")  # every key holds their versions anyway
# Names through which code reaches what cannot be known before it runs: other code, or a file's content.
_OUT_OF_SIGHT = re.compile(
    r"eval|exec|globals|__import__|import_module|run_path"
    r"|read|readlines?|read_\w+|load|loadtxt|load_model|genfromtxt|fromfile|from_pretrained"
)
_WRITING = {"a", "ab", "at", "a+", "w", "wb", "wt", "write"}  # keeping a log changes no result
_BUILT_IN_ONLY = ("eval", "exec", "globals")  # torch's `model.eval()` is harmless
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__", "__warningregistry__"),
}
_CODE_FIELDS = (
    *("code", "consts", "names", "varnames", "freevars", "cellvars", "exceptiontable"),
    *("argcount", "posonlyargcount", "kwonlyargcount", "flags"),
)


class Fingerprint:
    def __init__(self, whole: object) -> None:
        self.libraries: set[str] = set()  # the distributions that it uses
        self.modules: set[str] = set()  # the user's own that it uses
        self.doubt = ""  # why the digest may miss a change, if it may
        self._seen: dict[int, tuple[bytes, object]] = {}  # which keeps each object, and so its id, alive
        self._depth = 0
        try:
            self.digest = self._of((sys.version_info[:2], whole)).hex()
        except Exception as error:  # objects refuse to be taken apart with any kind of exception
            self.digest, self.doubt = "", f"a part of it cannot be read ({error})"

    def _of(self, thing: Any) -> bytes:
        if type(thing) is bytes:
            return hashlib.sha256(b"bytes " + thing).digest()
        if thing is None or type(thing) in (bool, int, float, complex, str):
            return hashlib.sha256(ascii(thing).encode()).digest()
        if id(thing) not in self._seen:
            self._depth += 1
            self._seen[id(thing)] = self._of(f"back to {self._depth}"), thing
            digest = hashlib.sha256(
                type(thing).__name__.encode() + b"".join(map(self._of, self._parts(thing)))
            )
            self._seen[id(thing)] = digest.digest(), thing
            self._depth -= 1
        return self._seen[id(thing)][0]

    def _parts(self, thing: Any) -> list[Any]:
        if type(thing) in (tuple, list):
            return list(thing)
        if type(thing) is dict:
            return list(thing.items())
        if type(thing) in (set, frozenset):
            return sorted(map(self._of, thing))
        if isinstance(thing, CodeType):
            return [getattr(thing, f"co_{name}") for name in _CODE_FIELDS]
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, ModuleType):
            return [thing.__name__, self._library(thing.__name__) or _members(thing)]
        if isinstance(thing, type):
            stamp = "<locals>" not in thing.__qualname__ and self._library(thing.__module__)
            inside = (thing.__module__, stamp) if stamp else (type(thing), thing.__bases__, _members(thing))
            return [thing.__qualname__, inside]
        return self._instance(thing)

    def _function(self, function: FunctionType) -> list[Any]:
        # By its globals, since a library's decorator gives its wrapper the name of the user's module.
        stamp = self._library(function.__globals__.get("__name__", "__main__"))
        if stamp and _is_importable(function):
            return [function.__module__, function.__qualname__, stamp]
        cells = [_content(cell) for cell in function.__closure__ or ()]
        own = [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), cells]
        return [*own, stamp or list(self._reached(function))]

    def _reached(self, function: FunctionType) -> Iterator[Any]:
        """The globals, modules and environment variables that its code names."""
        steps = list(_instructions(function.__code__))
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        yield from ((name, function.__globals__[name]) for name in sorted(used & function.__globals__.keys()))
        for name in sorted(names - (set(_BUILT_IN_ONLY) - used)):
            if _OUT_OF_SIGHT.fullmatch(name):
                self.doubt = f"{function.__qualname__} calls {name}"
        words = names | {step.argval for step in steps if step.opname == "LOAD_CONST"}
        if "open" in names and not words & _WRITING:  # a loop reads a file with no further call
            self.doubt = f"{function.__qualname__} opens a file"
        for name in (step.argval for step in steps if step.opname == "IMPORT_NAME"):
            if not (stamp := self._library(name)):
                self.doubt = f"{function.__qualname__} imports {name or 'a module'} as it runs"
            yield stamp
        if names & {"environ", "getenv"}:
            texts = [step.argval for step in steps if isinstance(step.argval, str)]
            texts += [
                each for name in sorted(used) if isinstance(each := function.__globals__.get(name), str)
            ]
            yield [(text, os.environ[text]) for text in texts if text.isidentifier() and text in os.environ]

    def _instance(self, thing: Any) -> list[Any]:
        """As pickling takes it apart."""
        reduce = cloudpickle.Pickler.dispatch_table.get(type(thing))
        pieces = reduce(thing) if reduce else thing.__reduce_ex__(4)
        if not isinstance(pieces, str):
            return [list(each) if isinstance(each, Iterator) else each for each in pieces]
        if hasattr(thing, "__wrapped__"):  # such as a function under `functools.cache`
            return [type(thing), thing.__wrapped__]
        if not (stamp := self._library(getattr(thing, "__module__", None) or type(thing).__module__)):
            self.doubt = f"{pieces} is compiled code of no installed library"
        return [pieces, stamp]

    def _library(self, module: str) -> str:
        """What tells one installation of the module's library from another. Empty for the user's own."""
        top = module.partition(".")[0]
        if top in ALWAYS_STAMPED or top in sys.builtin_module_names:
            return top
        place = _place_of(top)
        is_installed = bool({"site-packages", "dist-packages"} & set(place.parts))
        if not is_installed and top in sys.stdlib_module_names and _is_standard(place):
            return top
        if not (is_installed and (names := _distributions().get(top))):
            self.modules.add(module)
            return ""
        self.libraries.update(names)
        # The record lists each file's hash, so a package that is edited and installed again differs.
        return " ".join(f"{each.version} {each.read_text('RECORD')}" for each in map(distribution, names))


_distributions = cache(packages_distributions)


def _place_of(top: str) -> Path:
    if top in ("", "__main__"):
        return Path()
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    return Path(spec.origin or next(iter(spec.submodule_search_locations or ()), "") if spec else "")


def _is_standard(place: Path) -> bool:
    """And not a user's own `statistics.py`."""
    return place == Path("frozen") or place.is_relative_to(Path(sysconfig.get_path("stdlib")).parent)


def _is_importable(function: FunctionType) -> bool:
    found: Any = sys.modules.get(function.__globals__["__name__"])
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is function


def _members(holder: object) -> list[tuple[str, Any]]:
    return sorted(item for item in vars(holder).items() if item[0] not in _BOOKKEEPING)


def _content(cell: Any) -> list[Any]:
    try:
        return [cell.cell_contents]
    except ValueError:  # the variable has no value yet
        return []


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)
