"""What the sky and the ground are like at a place."""

from __future__ import annotations

import os
import pathlib
import tempfile
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Base, Dems, Duration, Epoch, Path, Progress, is_one_epoch, joined, places
from ._problems import invalid
from ._progress import shown
from ._rasters import Maps, Raster
from ._results import Table

WINDOW_COLUMNS = ["window", "start_utc", "end_utc", "start_et_s", "end_et_s", "duration_s", "opened_by", "closed_by"]


def do(job: str, options: dict[str, Any], sites: NDArray[np.float64] | None = None) -> tuple[Any, Table]:
    """Does one of the library's jobs, and gives its outcome and its columns."""
    options = dict(options)
    with shown(options.pop("progress", False)) as progress:
        answer, arrays = _native.run_job(job, options, b"" if sites is None else sites.tobytes(), progress)
    return answer, Table._of_bytes(arrays)


def _by_site(table: Table, sites: NDArray[np.float64], counts: ArrayLike | None = None) -> Table:
    """Says which site each row is of, if they were given as an array."""
    if sites.ndim == 1:
        return table
    pairs = sites.reshape(-1, 2)
    counts = len(next(iter(table.values()))) // len(pairs) if counts is None else counts
    latitude_deg, longitude_deg = np.repeat(pairs, np.asarray(counts), axis=0).T.copy()
    return Table({"latitude_deg": latitude_deg, "longitude_deg": longitude_deg, **table})


def sky(
    site: ArrayLike,
    epoch: Epoch | Sequence[Epoch] | NDArray[Any],
    *,
    duration: Duration | None = None,
    every: Duration | None = None,
    mast_m: float = 0.0,
    temperature: bool = False,
    albedo: float = 0.12,
    body: str = "Moon",
    dems: Dems = (),
    base: Base = "global",
    kernels: Path | Sequence[Path] = (),
    progress: Progress = None,
) -> Table:
    """The Sun and the Earth as an eye `mast_m` above the ground sees them, with the columns of `perilune sky`.

    `site` is (latitude, longitude) or an array of them. `epoch` is the first of rows `every` apart that last for
    `duration`, or else an array with an epoch for each row. The rows run site by site. `temperature` adds
    `ground_k`.
    """
    options = {**locals()}
    sites = places("site", options.pop("site"))
    if not is_one_epoch(epoch):
        if duration is not None or every is not None:
            raise invalid("an array of epochs has no `duration` or `every`", "give those with one epoch")
        options["epochs"] = options.pop("epoch")
    return _by_site(do("sky", options, sites)[1], sites)


def windows(
    site: ArrayLike,
    epoch: Epoch,
    duration: Duration,
    *,
    mast_m: float = 0.0,
    body: str = "Moon",
    dems: Dems = (),
    base: Base = "global",
    kernels: Path | Sequence[Path] = (),
    progress: Progress = None,
) -> Table:
    """The spans of sunlight, darkness, Earth view and eclipse at a site, or at each of an array of them.

    Their ends are solved for. The columns are those of `perilune sky --windows`.
    """
    options = {**locals()}
    sites = places("site", options.pop("site"))
    found = [each["windows"] for each in do("windows", options, sites)[0]]
    table = Table._of_rows([window for each in found for window in each], WINDOW_COLUMNS)
    table.update({name: np.array([row[name] or "" for each in found for row in each]) for name in WINDOW_COLUMNS[-2:]})
    return _by_site(table, sites, [len(each) for each in found])


def heights(site: ArrayLike, *, dems: Dems = (), base: Base = "global") -> NDArray[np.float64]:
    """The ground's metres above the 1,737.4 km sphere at each (latitude, longitude), or NaN where there is none."""
    sites = places("site", site)
    return do("heights", {"dems": dems, "base": base}, sites)[1]["height_m"].reshape(sites.shape[:-1])


def skyline(
    site: ArrayLike,
    *,
    mast_m: float = 0.0,
    azimuths: int = 360,
    dems: Dems = (),
    base: Base = "global",
    progress: Progress = None,
) -> Table:
    """The horizon all round a site, or each of an array of them, with the columns of `horizon --site --sources`."""
    options = {**locals()}
    sites = places("site", options.pop("site"))
    points = do("skyline", options, sites)[0]
    return _by_site(Table._of_rows(points, ["azimuth_deg", "elevation_deg", "distance_m", "source"]), sites)


def horizons(
    dems: Dems,
    *,
    mast_m: float = 0.0,
    azimuths: int = 72,
    region: ArrayLike | None = None,
    base: Base = "global",
    out: Path | None = None,
    shard: str | None = None,
    merge: bool = False,
    progress: Progress = None,
) -> Raster:
    """The skyline's elevation in degrees at every pixel of the first DEM. `out` keeps it as a GeoTIFF too.

    Band k is at k * 360 / `azimuths` degrees clockwise from the raster's up. `region` is a latitude, a longitude and a
    radius in metres. With `shard` it is an empty raster, until a last call with `merge` and the same `out`.
    """
    options = {**locals(), "region": joined("region", region)}
    _check_sharing(out, shard, merge)
    with tempfile.TemporaryDirectory(prefix="perilune-") as scratch:
        options["out"] = os.fspath(out or os.path.join(scratch, "horizons.tif"))
        do("horizons", options)
        return Raster([[np.nan]], (1, 0, 0, 0, -1, 0), "") if shard else Raster._read(options["out"])


def _check_sharing(out: Path | None, shard: str | None, merge: bool) -> None:
    if (shard or merge) and not out:
        raise invalid("shards keep their tiles beside `out`", "give every shard and the merge the same `out`")


def maps(
    dems: Dems,
    epoch: Epoch,
    duration: Duration,
    *,
    every: Duration = "1h",
    mast_m: float = 0.0,
    azimuths: int = 720,
    max_slope_deg: float = 10.0,
    min_sun: float = 0.0,
    min_earth: float = 0.0,
    max_dark: Duration | None = None,
    separation_m: float | None = None,
    sites: int = 20,
    region: ArrayLike | None = None,
    ellipse: ArrayLike | None = None,
    percentile: float = 0.0,
    temperature: bool = False,
    albedo: float = 0.12,
    series: bool = False,
    shading: bool = True,
    base: Base = "global",
    kernels: Path | Sequence[Path] = (),
    out: Path | None = None,
    shard: str | None = None,
    merge: bool = False,
    progress: Progress = None,
) -> Maps:
    """Sunlight, Earth view, darkness and slope over the first DEM, and the best `sites` within the limits.

    The options and the maps are those of `perilune map`. `out` is a folder that keeps their files too.
    """
    options = {**locals(), "region": joined("region", region), "ellipse": joined("ellipse", ellipse)}
    _check_sharing(out, shard, merge)
    with tempfile.TemporaryDirectory(prefix="perilune-") as scratch:
        options["out"] = os.fspath(out or scratch)
        answer, rasters = do("maps", options)[0], {}
        for path in map(pathlib.Path, answer["files"]):
            if path.suffix == ".tif":
                rasters[path.stem] = Raster._read(str(path))
                if str(path.with_suffix(".png")) in answer["files"]:
                    rasters[path.stem]._picture = path.with_suffix(".png").read_bytes()
    return Maps(rasters, Table._of_rows(answer["sites"], ["rank", "latitude", "longitude"]))


def dem_products() -> Table:
    """NASA's elevation models of the south pole, by the names that `crop` knows."""
    return Table._of_rows(do("dem_products", {})[0])


def crop(
    source: Path, site: ArrayLike, radius_m: float, out: Path, *, nested: bool = False, progress: Progress = None
) -> list[pathlib.Path]:
    """Cuts a square from a file, an address or one of the `dem_products`, and gives the files to use as `dems`.

    `nested` adds the far ground that a skyline needs, in ever wider and coarser files.
    """
    region = joined("site", [*places("site", site).ravel(), radius_m])
    answer = do("crop", {"source": source, "region": region, "out": out, "nested": nested, "progress": progress})[0]
    return [pathlib.Path(file["path"]) for file in answer["files"]]
