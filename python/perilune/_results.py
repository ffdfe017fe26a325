"""What calls give back."""

from __future__ import annotations

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

SHOWN_COLUMNS = 40


class Table(dict[str, NDArray[Any]]):
    """Columns of one length, by name, which `pandas.DataFrame` takes as they are. Times are `datetime64` in UTC."""

    @classmethod
    def _of_bytes(cls, arrays: Iterable[tuple[str, str, bytearray]]) -> Table:
        return cls((name, np.frombuffer(data, dtype)) for name, dtype, data in arrays)

    @classmethod
    def _of_rows(cls, rows: Sequence[Mapping[str, Any]], names: Iterable[str] = ()) -> Table:
        names = dict.fromkeys([*names, *(name for row in rows for name in row)])
        return cls((name, _column(name, [row.get(name) for row in rows])) for name in names)

    def __repr__(self) -> str:
        lines = [f"Table of {len(next(iter(self.values()), ())):,} rows"]
        width = max(map(len, list(self)[:SHOWN_COLUMNS]), default=0)
        for name, column in list(self.items())[:SHOWN_COLUMNS]:
            text = np.array2string(column, max_line_width=10_000, precision=6, threshold=4, edgeitems=2)
            lines.append(f"  {name:<{width}}  {text}")
        if len(self) > SHOWN_COLUMNS:
            lines.append(f"  and {len(self) - SHOWN_COLUMNS} more columns")
        return "\n".join(lines)


class Sweep(Table):
    """A sweep's table, with a row for each case."""

    statistics: dict[str, Any] | None
    """Each figure's percentiles, and the share of the cases that kept every flight rule. A shard has none."""


def _column(name: str, cells: list[Any]) -> NDArray[Any]:
    if name.endswith("utc"):
        # NumPy has no leap second, which is taken as the second before it.
        return np.array([(cell or "NaT").rstrip("Z").replace(":60.", ":59.") for cell in cells], "datetime64[ms]")
    if any(isinstance(cell, str) for cell in cells):
        return np.array([cell or "" for cell in cells])
    return np.array([np.nan if cell is None else cell for cell in cells])


class Picture(np.ndarray[Any, Any]):
    """An array of pixels, rows first, which a notebook shows as a picture."""

    caption: dict[str, Any]
    """The epoch, the camera's intrinsics and pose and, in the prim layer, what each colour stands for."""

    def __array_finalize__(self, source: NDArray[Any] | None) -> None:
        self.caption = getattr(source, "caption", {})

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from a picture is a plain array, or a number."""
        return np.asarray(array)[()]

    def _repr_png_(self) -> bytes | None:
        return png(np.asarray(self))


def png(pixels: NDArray[Any]) -> bytes | None:
    """Colours as they are, or numbers in grey from the least to the greatest."""
    if pixels.ndim == 2 and np.isfinite(pixels).any():
        least, greatest = pixels[np.isfinite(pixels)].min(), pixels[np.isfinite(pixels)].max()
        shares = np.nan_to_num((pixels - least) / ((greatest - least) or 1), posinf=1, neginf=0)
        pixels = np.repeat(np.rint(255 * shares).astype(np.uint8)[..., None], 3, axis=2)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,) or not pixels.size:
        return None
    return _native.encode_png(pixels.tobytes(), pixels.shape[1], pixels.shape[0])


@dataclass(frozen=True, repr=False)
class Report:
    """A page of HTML that needs no network and runs no script. A notebook shows it in a frame."""

    html: str

    def __repr__(self) -> str:
        return f"<Report of {len(self.html) / 1e3:,.0f} kB>"

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{html.escape(self.html)}" width="100%" height="800" frameborder="0"></iframe>'


@dataclass(frozen=True, repr=False)
class Summary:
    """What a run ended with. It prints as the text that `perilune run` ends with."""

    ok: bool
    """Whether it had no fault, no failed assertion and no broken flight rule."""
    problems: list[str]
    figures: dict[str, float]
    """Each feature's totals, by names such as `/Site/Mast.lit_share`."""
    events: Table
    """What happened, in order: `utc`, `prim`, `event` and `detail`."""
    details: dict[str, Any]
    """All that the library's summary has, with each column's range and each flight rule's margin."""
    text: str

    @classmethod
    def _of(cls, answer: Mapping[str, Any]) -> Summary:
        verdict = answer["verdict"]
        problems = [problem["text"] for problem in verdict["problems"]]
        events = Table._of_rows(answer["events"], ["utc", "et_s", "prim", "event", "detail"])
        return cls(verdict["status"] == "ok", problems, answer["figures"], events, answer["summary"], answer["text"])

    def __repr__(self) -> str:
        return "\n".join([self.text.rstrip() or f"A run to {self.details['end']}, with no equipment", *self.problems])


@dataclass(frozen=True, repr=False)
class Route:
    """A planned route, with the figures of its replay in the simulator."""

    start: np.datetime64
    duration_s: float
    distance_m: float
    energy_wh: float
    steepest_deg: float
    longest_dark_s: float
    lowest_charge: float | None
    itinerary: Table
    """Its halts, and the drives between them."""
    points: Table
    """The `utc`, `latitude_deg` and `longitude_deg` of each corner."""
    starts: Table
    """What came of each start date."""
    geojson: str
    """The text of its file, for `perilune:route:file`."""
    report: Report | None
    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Inspection:
    """A composed scene. It prints as the tree that `perilune inspect` does."""

    prims: Table
    """Each prim's `path` and `type`, parents first."""
    matrices: NDArray[np.float64]
    """Their 4 by 4 world matrices, in the stage's own axes and units. As in USD, the last row is the translation."""
    up_axis: str
    meters_per_unit: float
    spawn_points: list[dict[str, Any]]
    physics: dict[str, Any] | None
    text: str = field(compare=False)

    def __repr__(self) -> str:
        return self.text
