"""Whole jobs on a scene."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import (
    Duration,
    Epoch,
    MissionOptions,
    Path,
    Progress,
    epoch_range,
    joined,
    mission,
    place_texts,
    usd_text,
)
from ._problems import NoRoute, error, invalid, warn
from ._results import Inspection, Report, Route, Summary, Sweep, Table
from ._surveys import do

if TYPE_CHECKING:
    from typing_extensions import Unpack

ROUTE_FIGURES = ["duration_s", "distance_m", "energy_wh", "steepest_deg", "longest_dark_s", "lowest_charge"]


def gathered(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A function's own arguments, with its `MissionOptions` among them."""
    return mission({name: value for name, value in arguments.items() if name != "options"} | arguments["options"])


def inspect(
    scene: Path,
    *,
    time_code: float | None = None,
    asset_roots: Mapping[str, Path] | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Inspection:
    """A scene's prims, their matrices and what physics reads of them. It runs nothing."""
    answer = do("inspect", mission(locals()))[0]
    found = answer["inspection"]
    warn(found["diagnostics"])
    matrices = np.array([prim.pop("world") for prim in found["prims"]], np.float64).reshape(-1, 4, 4)
    rest = (found[name] for name in ("up_axis", "meters_per_unit", "spawn_points", "physics"))
    return Inspection(Table._of_rows(found["prims"], ["path", "type"]), matrices, *rest, text=answer["text"])  # type: ignore[misc]


def convert(
    robot: Path,
    out: Path,
    *,
    arguments: Mapping[str, object] | None = None,
    asset_roots: Mapping[str, Path] | None = None,
) -> list[str]:
    """Writes a URDF or xacro file as USD, with these values for xacro's arguments, and says what was inferred."""
    given = mission(locals()) | {"arguments": [[name, str(value)] for name, value in (arguments or {}).items()]}
    return list(do("convert", given)[0]["inferred"])


def run(
    scene: Path,
    *,
    script: Path | None = None,
    limits: str | Sequence[str] = (),
    every: Duration | None = None,
    telemetry: Path | None = None,
    events: Path | None = None,
    track: Path | None = None,
    report: Path | None = None,
    export: Path | None = None,
    record: Path | None = None,
    ros: bool = False,
    real_time: bool | None = None,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> Summary:
    """Runs a scene to its end and writes the files that are named, as `perilune run` does.

    A fault, a failed assertion or a broken flight rule is in the summary, whose `ok` is then false. `record` is an
    MCAP file of the ROS 2 topics. `ros` publishes them live, in real time unless `real_time` is false; its node
    listens on every network interface, with no authentication.
    """
    answer = do("run", gathered(locals()))[0]
    if answer["verdict"]["status"] == "error":
        raise error(answer["verdict"]["problems"][-1])
    return Summary._of(answer)


def new(folder: Path) -> list[pathlib.Path]:
    """Writes a starter mission with a script and a test, as `perilune new` does, and gives its files."""
    return [pathlib.Path(folder, name) for name in do("new", {"folder": folder})[0]]


def scene_tests(
    paths: Path | Sequence[Path] = (),
    *,
    filters: str | Sequence[str] = (),
    limits: str | Sequence[str] = (),
    timeout: Duration | None = None,
    bless: bool = False,
    junit: Path | None = None,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> Table:
    """Runs scene tests, as `perilune test` does. Each has a row: its `name`, `passed`, `assertions` and `message`."""
    answer = do("test", gathered(locals()))[0]
    if not answer["tests"]:
        raise error(answer["verdict"]["problems"][-1])
    return Table._of_rows(answer["tests"])


def sweep(
    scene: Path,
    *,
    epochs: tuple[Epoch, Epoch] | None = None,
    step: Duration = "1d",
    sites: Path | ArrayLike | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    script: Path | None = None,
    limits: str | Sequence[str] = (),
    out: Path | None = None,
    shard: str | None = None,
    merge: bool = False,
    disperse: ArrayLike | None = None,
    dem_error_m: float | None = None,
    dem_correlation_m: float | None = None,
    clones: Sequence[Path] = (),
    samples: int | None = None,
    seed: int | None = None,
    percentiles: Path | None = None,
    report: Path | None = None,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> Sweep:
    """Runs a scene for each combination of a site, a start and attributes' values, and gives a row for each.

    `epochs` is the first and the last start, `step` apart. `sites` is a CSV file, or an array of (latitude,
    longitude). `vary` gives values by names such as `/Site/Panel.perilune:panel:area`. The columns are those of
    `perilune sweep`. With `out` the table is also written there, and the same call resumes a stopped sweep.
    """
    given: dict[str, Any] = gathered(locals()) | {"epochs": epoch_range(epochs), "vary": []}
    given["disperse"] = joined("disperse", disperse)
    for name, values in (vary or {}).items():
        if "." not in name or isinstance(values, str):
            raise invalid(f"`vary` cannot use `{name}`", 'write {"/Prim.attribute": [first, second]}')
        given["vary"].append([*name.split(".", 1), [usd_text(name, value) for value in values]])
    with tempfile.TemporaryDirectory(prefix="perilune-") as scratch:
        if sites is not None and not isinstance(sites, str | os.PathLike):
            given["sites"] = pathlib.Path(scratch, "sites.csv")
            given["sites"].write_text("\n".join(["latitude,longitude", *place_texts("sites", sites)]))
        answer = do("sweep", given)[0]
    cases = answer["cases"]
    rows = [{"case": case["case"], **dict(case["varied"]), "status": case["status"]} for case in cases]
    table = Sweep(Table._of_rows(rows, ["case"]))
    table.statistics = answer["statistics"]
    for name in [name for name in table if name not in ("case", "site", "utc", "status")]:
        try:
            table[name] = np.array([float(cell or "nan") for cell in table[name]])
        except ValueError:
            pass
    figures = Table._of_rows([case["figures"] for case in cases])
    table.update(sorted(figures.items(), key=lambda item: ("min(" in item[0] or "max(" in item[0], item[0])))
    table["message"] = np.array([case["message"] for case in cases])
    return table


def route(
    scene: Path,
    vehicle: str,
    to: ArrayLike,
    *,
    speed_mps: float | None = None,
    stay: Duration | Sequence[Duration] = (),
    stay_loads: str | Sequence[str] = (),
    round_trip: bool = False,
    minimise: Literal["time", "energy", "distance"] = "time",
    max_slope_deg: float = 20.0,
    max_dark: Duration | None = None,
    need_earth: bool = False,
    min_charge: float | None = None,
    keep_out: Path | Sequence[Path] = (),
    epochs: tuple[Epoch, Epoch] | None = None,
    step: Duration = "1d",
    out: Path | None = None,
    itinerary: Path | None = None,
    report: Path | bool = False,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> Route:
    """Plans a vehicle's way to one (latitude, longitude) or through several, within `duration`, and proves it.

    The options are those of `perilune route`. `report=True` draws the report without keeping its file. If no route
    keeps the rules, `NoRoute` is raised.
    """
    given: dict[str, Any] = gathered(locals()) | {"to": place_texts("to", to), "epochs": epoch_range(epochs)}
    with tempfile.TemporaryDirectory(prefix="perilune-") as scratch:
        given["report"] = pathlib.Path(scratch, "route.html") if report is True else report or None
        answer = do("route", given)[0]
        found = answer["outcome"]["route"]
        if not found:
            raise error(answer["outcome"]["verdict"]["problems"][0], NoRoute)
        page = Report(pathlib.Path(given["report"]).read_text(encoding="utf-8")) if report else None
    features = json.loads(found["geojson"])["features"]
    line = next(feature for feature in features if feature["geometry"]["type"] == "LineString")
    corners = zip(line["properties"]["coordTimes"], line["geometry"]["coordinates"], strict=True)
    points = Table._of_rows([{"utc": utc, "latitude_deg": at[1], "longitude_deg": at[0]} for utc, at in corners])
    return Route(
        start=points["utc"][0],
        **{name: found[name] for name in ROUTE_FIGURES},
        itinerary=Table._of_rows(found["itinerary"], ["action", "stop", "start_utc", "end_utc"]),
        points=points,
        starts=Table._of_rows(answer["outcome"]["starts"], ["start_utc", "route"]),
        geojson=found["geojson"],
        report=page,
        text=answer["text"],
    )
