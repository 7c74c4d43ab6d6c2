"""Estimators, and functions of ours, written out as Python source."""

import ast
import inspect
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from mammobench.core.methods.spec import Call

_LINE = 100


@dataclass
class Writer:
    """Turns estimators into source, and collects the imports and our own code that it needs."""

    imports: dict[str, set[str]] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    def need(self, module: str, *names: str) -> None:
        self.imports.setdefault(module, set()).update(names)

    def import_lines(self) -> list[str]:
        return [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self.imports.items())
        ]

    def write(self, value: Any) -> str:
        if isinstance(value, BaseEstimator):
            arguments = self.keywords(value.get_params(deep=False))
            return bracketed(f"{self.name(type(value))}(", arguments, ")")
        if isinstance(value, Call):
            module, _, name = value.path.rpartition(".")
            if module.startswith("mammobench."):
                self.name(resolve_name(value.path))
            else:  # unimported, which keeps XGBoost out of the dashboard's process
                self.need(module, name)
            return bracketed(f"{name}(", self.keywords(value.arguments), ")")
        if isinstance(value, tuple):
            return bracketed("(", [self.write(each) for each in value], ")")
        if isinstance(value, list):
            if len(value) > 5 and isinstance(value[0], int) and (np.diff(value) == 1).all():
                return f"list(range({value[0]}, {value[-1] + 1}))"
            if all(isinstance(each, int | float) for each in value):
                return repr(value)
            return bracketed("[", [self.write(each) for each in value], "]")
        return f'"{value}"' if isinstance(value, str) else repr(value)

    def keywords(self, arguments: dict[str, Any]) -> list[str]:
        return [f"{name}={self.write(each)}" for name, each in arguments.items()]

    def name(self, code: Any) -> str:
        """Of a class or function. A library's is imported; ours is carried, with those that it uses."""
        if not code.__module__.startswith("mammobench."):
            self.need(code.__module__.partition("._")[0].lstrip("_"), code.__name__)
        elif code.__name__ not in self.sources:
            source, known = inspect.getsource(code), vars(inspect.getmodule(code))
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Name) and callable(used := known.get(node.id)) and used is not code:
                    self.name(used)
            self.sources[code.__name__] = source
        return code.__name__


def bracketed(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) < _LINE - 20:  # which leaves room for the indentation around it
        return line
    if len(items) == 1 and opening.endswith("("):
        return line
    inside = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{inside}\n{closing}"
