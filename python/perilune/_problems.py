"""Perilune's problems, as exceptions and warnings."""

import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import Any

# One call for many places may give the same doubt for each.
MOST_WARNINGS = 10


class _Problem(Exception):
    code: str = "other"
    """The kind of problem, such as `unknown-name`. Messages may be reworded, and codes stay."""
    message: str = ""
    remedy: str = ""
    file: str | None = None
    line: int | None = None
    prim: str | None = None
    attribute: str | None = None


class Error(_Problem):
    """Any problem that stops a call. It has a `code`, a `message` and a `remedy`, and it has the `file`, `line`,
    `prim` and `attribute` at fault where those are known."""


class InputError(Error, ValueError):
    """A file, a name or a value that cannot be used, or a request that cannot be met in the present state."""


class ScriptError(Error):
    """A Rhai script that cannot be compiled, or that stopped with an error."""


class AssertionFailure(Error, AssertionError):
    """An assertion in a Rhai script that did not hold."""


class Fault(Error):
    """A state that the simulation cannot go on from, such as a body underground or a model that failed."""


class NoRoute(Error):
    """A trip that no route can make. The message says which rule binds, and how near the search came."""


class GraphicsError(Error):
    """A graphics device that is missing, or that failed."""


class PeriluneWarning(_Problem, UserWarning):
    """Something that was not honoured in full, or a result to doubt. It has the fields of an `Error`."""


_KINDS: dict[str, type[Error]] = {
    "script": ScriptError,
    "assertion": AssertionFailure,
    "fault": Fault,
    "graphics": GraphicsError,
    "cancelled": Error,
    "other": Error,
}


def _filled(kind: type[_Problem], fields: Mapping[str, Any]) -> _Problem:
    problem = kind(fields["text"])
    vars(problem).update({name: fields[name] for name in ("code", "message", "remedy")}, **fields["place"])
    return problem


def error(fields: Mapping[str, Any], kind: type[Error] | None = None) -> Exception:
    """The exception for one of the library's diagnostics."""
    return _filled(kind or _KINDS.get(fields["code"], InputError), fields)


def invalid(message: str, remedy: str) -> Exception:
    """The exception for an argument that cannot be used."""
    text = f"{message}; {remedy}"
    return error({"code": "invalid-value", "message": message, "remedy": remedy, "text": text, "place": {}})


def warn(diagnostics: Sequence[Mapping[str, Any]]) -> None:
    """Warns of each, at the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    distinct = list({fields["text"]: fields for fields in diagnostics}.values())
    for fields in distinct[:MOST_WARNINGS]:
        warnings.warn(_filled(PeriluneWarning, fields), stacklevel=level)  # type: ignore[call-overload]
    if len(distinct) > MOST_WARNINGS:
        rest = "\n".join(fields["text"] for fields in distinct[MOST_WARNINGS : 10 * MOST_WARNINGS])
        warnings.warn(f"{len(distinct) - MOST_WARNINGS} more, beginning with:\n{rest}", PeriluneWarning, level)
