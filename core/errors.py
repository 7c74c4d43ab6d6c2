"""The errors that users see. Each message names the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A request or a file that cannot be used. Shown as it is, with no traceback."""


class Question(InputError):
    """The data allows several readings. A page offers the `answers` as the control of that `setting`."""

    def __init__(self, message: str, setting: str = "", answers: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.setting, self.answers = setting, tuple(answers)


class DataWarning(UserWarning):
    """What a data check found. The comparison goes on, but may mislead."""


class UnavailableError(RuntimeError):
    """A method cannot run here, such as for want of its weights. Its rows are skipped, not failed."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest spelling."""
    names = list(known)
    near = get_close_matches(name, names, n=1)
    hint = f" Did you mean '{near[0]}'?" if near else ""
    listed = ", ".join(names[:40]) + (", ..." if len(names) > 40 else "")
    return InputError(f"There is no {kind} '{name}'.{hint} Choose from: {listed}.")
