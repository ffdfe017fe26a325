"""What callers may pass, and how it is spelt for the library."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._problems import invalid
from ._rasters import Raster

Path: TypeAlias = str | os.PathLike[str]
Epoch: TypeAlias = str | datetime.date | np.datetime64
"""Text as the command line takes it, or a date or time, which is UTC unless it has a zone."""
Duration: TypeAlias = str | float | datetime.timedelta | np.timedelta64
"""Text such as `6h`, or seconds."""
Dems: TypeAlias = Path | Raster | Sequence[Path | Raster]
Base: TypeAlias = Literal["global", "sphere", "none"]
Layer: TypeAlias = Literal["colour", "sun", "depth", "prim", "class", "instance", "normal", "radiance", "raw"]
Progress: TypeAlias = bool | Callable[[float, float | None], object] | None
"""Whether to show a bar, or a function of the work done and of all the work. By default a bar shows on a terminal
and in a notebook."""


class MissionOptions(TypedDict, total=False):
    """What overrides or adds to a scene's own settings, as the command line's flags of the same names do."""

    epoch: Epoch
    rate: float
    duration: Duration
    site: ArrayLike
    dems: Dems
    base: Base
    kernels: Path | Sequence[Path]
    asset_roots: Mapping[str, Path]
    overrides: Mapping[str, Any]
    """Values for attributes, by names such as `/Site/Panel.perilune:panel:area`."""


def plain(name: str, value: Any) -> Any:
    """A value that the native module does not know, in terms that it does."""
    if isinstance(value, Raster):
        return value._as_dem()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return value.astimezone(datetime.timezone.utc).replace(tzinfo=None).isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind == "M":
            # A month or an hour alone is its first instant.
            return np.datetime_as_string(array.astype(np.promote_types(array.dtype, "datetime64[s]"))).tolist()
        return (array / np.timedelta64(1, "s") if array.dtype.kind == "m" else array).tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise invalid(f"`{name}` cannot be a {type(value).__name__}", "give a number, text, a list or a dictionary")


def places(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """One latitude and longitude, or any array of them along its last axis."""
    remedy = "give (latitude, longitude) in degrees, or an array of such pairs"
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise invalid(f"`{name}` is not numbers", remedy) from None
    if array.shape[-1:] != (2,):
        raise invalid(f"`{name}` has the shape {array.shape}", remedy)
    return array


def place_texts(name: str, value: ArrayLike) -> list[str]:
    return [f"{latitude!r},{longitude!r}" for latitude, longitude in places(name, value).reshape(-1, 2).tolist()]


def joined(name: str, value: ArrayLike | None) -> str | None:
    """One number or several, as a flag such as `--ellipse` takes them."""
    try:
        return None if value is None else ",".join(map(repr, np.asarray(value, np.float64).ravel().tolist()))
    except (TypeError, ValueError):
        raise invalid(f"`{name}` is not numbers", "give a number, or a tuple of them") from None


def is_one_epoch(epoch: object) -> bool:
    return isinstance(epoch, str | datetime.date | np.datetime64)


def epoch_range(epochs: Sequence[Epoch] | None) -> str | None:
    if epochs is None or isinstance(epochs, str):
        return epochs
    if len(epochs) != 2:
        raise invalid(f"`epochs` has {len(epochs)} items", "give (first, last), and the time between them as `step`")
    return "..".join(epoch if isinstance(epoch, str) else plain("epochs", epoch) for epoch in epochs)


def usd_text(name: str, value: Any, is_nested: bool = False) -> str:
    """A value as `--set` takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if is_nested else value
    if isinstance(value, int | float):
        return repr(float(value) if isinstance(value, float) else value)
    if isinstance(value, list | tuple):
        opening, closing = "()" if isinstance(value, tuple) else "[]"
        return opening + ", ".join(usd_text(name, item, True) for item in value) + closing
    return usd_text(name, plain(name, value), is_nested)


def mission(options: Mapping[str, Any]) -> dict[str, Any]:
    """`MissionOptions`, and any others beside them, as the native module reads them."""
    spelt = dict(options)
    if spelt.get("site") is not None and not isinstance(spelt["site"], str):
        if places("site", spelt["site"]).ndim != 1:
            raise invalid("`site` has several places", "give one, or sweep them as `sites`")
        (spelt["site"],) = place_texts("site", spelt["site"])
    if isinstance(spelt.get("overrides"), Mapping):
        spelt["overrides"] = [f"{name}={usd_text(name, value)}" for name, value in spelt["overrides"].items()]
    if isinstance(spelt.get("script"), bool):
        spelt["runs_own_script"] = spelt.pop("script")
    return spelt
