"""A user's estimator as an entry, which its name carries to workers and into saved comparisons."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal

from mammobench.core.errors import InputError
from mammobench.core.options import Param, Value

from . import catalogue
from .spec import Carrier, Classifier, Display, Params, Reducer, Setup

if TYPE_CHECKING:
    from .packing import Packed

Role = Literal["classifier", "reducer"]
NAME = re.compile(r"[^\W_][\w +()-]{0,59}(?<! )")
RESERVED = ("majority", "reference", "ensemble", "columns")  # rows that no method gives
# Its speed is unknown. This is enough to give each fit a task of its own, so that a crash takes no other.
LEAST_SECONDS = 0.15


@dataclass(frozen=True, kw_only=True)
class AnyValue(Param):
    """A parameter that only its estimator can judge. What is no number or word is held as its Python text."""

    default: Any = None  # as the estimator has it
    is_fraction: bool = False  # the estimator's own value is a float

    @property
    def allowed(self) -> str:
        return "a number, a word, None, True, False, or a tuple or dict of those"

    def check(self, value: Any, owner: str = "") -> Value:
        value = value.item() if type(value).__module__ == "numpy" and not value.shape else value
        if isinstance(value, Real) and not isinstance(value, bool):
            return int(value) if isinstance(value, Integral) and not self.is_fraction else float(value)
        if not isinstance(value, str) and isinstance(meant(repr(value)), str):
            raise self.refusal(value, owner)
        return value if isinstance(value, str) else repr(value)

    def check_all(self, values: Iterable[Any], owner: str = "") -> tuple[Value, ...]:
        """Among fractions 1 is the whole, as a typed 1.0 must be: to `max_features`, 1 is one feature."""
        checked = super().check_all(values, owner)
        has_fractions = any(isinstance(each, float) and 0 < each < 1 for each in checked)
        return tuple(1.0 if has_fractions and each == 1 else each for each in checked)


def meant(value: Value) -> Any:
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(value) if isinstance(value, str) else value
    return value


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """All but its last two fields are plain data, which a saved comparison keeps."""

    role: Role
    written: str  # as Python writes the estimator, such as "SVC(C=10)"
    key: str  # covers its parameters and its code, or else is new each time
    doubt: str = ""  # why it is new each time
    probabilities: bool = True
    params: Mapping[str, bool] = field(default_factory=dict)  # whether each one's value is a float
    space: Mapping[str, Iterable[Value]] = field(default_factory=dict)
    libraries: Iterable[str] = ()
    file: str = ""  # the methods file that defines it, less the folders above the working one
    packed: "Packed | None" = None
    estimator: Any = None  # of the user's very classes; it stays in her process

    def build(self, params: Params, setup: Setup) -> Any:
        from sklearn.base import clone

        from .estimators.guarded import GuardedClassifier, GuardedReducer

        if not self.packed and self.estimator is None:
            raise InputError("A saved comparison holds no code. Give the estimator again.")
        estimator = self.packed.opened() if self.packed else clone(self.estimator)
        estimator.set_params(**{name: meant(value) for name, value in params.items()})
        return (GuardedClassifier if self.role == "classifier" else GuardedReducer)(estimator, setup.seed)


class Own(Carrier):
    """The name that a user gave her estimator."""

    recipe: Recipe

    def __new__(cls, name: str, recipe: Recipe) -> "Own":
        if not NAME.fullmatch(name):
            raise InputError(
                f"{name[:70]!r} cannot name a method. Use up to 60 letters, digits, spaces and _ + - ( ), "
                "and start with a letter or a digit."
            )
        if name in (*catalogue.REDUCERS, *catalogue.CLASSIFIERS, *RESERVED):
            raise InputError(
                f"mammobench uses the name '{name}' itself. Call yours 'my-{name}', for example."
            )
        own = super().__new__(cls, name)
        own.recipe = recipe
        return own

    def __reduce__(self) -> tuple[Any, ...]:
        return Own, ("".join(self), replace(self.recipe, estimator=None))

    @cached_property
    def entry(self) -> Reducer | Classifier:
        recipe, listed = self.recipe, (*catalogue.REDUCERS.values(), *catalogue.CLASSIFIERS.values())
        is_taken = self.casefold() in {*RESERVED, *(each.label.casefold() for each in listed)}
        common: dict[str, Any] = {
            "name": self,
            "label": "".join(self) + " (own)" * is_taken,
            "explanation": f"A user's own {recipe.role}: `{recipe.written.replace('`', '')}`.",
            "remark": recipe.doubt and f"It is fitted afresh on every run, since {recipe.doubt}.",
            "params": tuple(
                AnyValue(name=name, label=name, help="", is_fraction=is_fraction)
                for name, is_fraction in recipe.params.items()
            ),
            "space": {name: tuple(values) for name, values in recipe.space.items()},
            "tucked_away": True,
            "build": recipe.build,
            "seconds": lambda rows, columns, params: LEAST_SECONDS + 2e-6 * rows * columns,
            "libraries": tuple(recipe.libraries),
            "version": recipe.key,
        }
        if recipe.role == "classifier":
            return Classifier(**common, probabilities=recipe.probabilities, makes_calls=True)
        return Reducer(**common, display=Display(part="Output"), width=lambda columns, count: columns)

    def as_given(self) -> "Own":
        """One that builds the user's very classes, and not copies, so that `pickle` can find them by name."""
        return Own(self, replace(self.recipe, packed=None))


def own_among(names: Iterable[str]) -> list[Own]:
    return [name for name in names if isinstance(name, Own)]


def methods_file(names: Iterable[str]) -> str:
    """The file that a rerun of these methods needs, if any. For those of a notebook, it has to be written."""
    return next((own.recipe.file or "methods.py" for own in own_among(names)), "")


def described(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The users' own among these methods, as plain data with no code."""
    plain = [each.name for each in fields(Recipe)][:-2]
    return {own: {name: getattr(own.recipe, name) for name in plain} for own in own_among(names)}


def from_description(description: Mapping[str, Mapping[str, Any]]) -> dict[str, Own]:
    """They can be shown, but not fitted."""
    return {
        name: Own(name, Recipe(**facts, packed=None, estimator=None)) for name, facts in description.items()
    }
