"""Writes small DEMs of an analytic surface with GDAL, and what GDAL and PROJ say their ground is.

In tests/reference/terrain, heights.csv holds bilinear heights at random places in each file,
masks.csv the pixels that have data, skylines.csv skylines from rays marched in tiny steps, and
remedies.csv the files that each refusal's advice makes. That last needs GDAL's programs.
"""

import csv
import warnings

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.enums import ColorInterp
from rasterio.warp import transform
from terrain_files import (
    COLUMNS,
    DEGREES,
    OUT,
    RADIUS,
    ROWS,
    Array,
    write_encodings,
    write_pds3,
    write_projections,
    write_refused,
)
from terrain_metadata import write_metadata
from terrain_remedies import try_remedies


class Dem:
    """A band as GDAL reads it."""

    def __init__(self, name: str) -> None:
        path, _, chosen = name.partition("#")
        with rasterio.open(OUT / path) as file:
            names = file.descriptions
            band = int(chosen or (1 + names.index("Elevation") if "Elevation" in names else 1))
            stored = file.read(band, masked=True).astype(float).filled(np.nan)
            # GDAL's mask is only the first that applies of a mask, a nodata value and an alpha band of
            # integers. gdalwarp heeds them all, and alpha of any type.
            stored[stored == file.nodatavals[band - 1]] = np.nan
            if ColorInterp.alpha in file.colorinterp:
                stored[file.read(1 + file.colorinterp.index(ColorInterp.alpha)) == 0] = np.nan
            self.heights: Array = stored * file.scales[band - 1] + file.offsets[band - 1]
            self.grid, system = file.transform, file.crs.to_proj4().replace("+vunits=m", "")
        if "+proj=utm +zone=33" in system:
            # PROJ's `utm` refuses a sphere, and `tmerc` turns into it unless the false easting is taken out.
            self.grid = rasterio.Affine.translation(-500_000, 0) * self.grid
            system = system.replace("+proj=utm +zone=33", "+proj=tmerc +lon_0=15 +k=0.9996")
        self.crs = CRS.from_proj4(system)
        self.heights *= 1000 if "kilometre" in name else 1
        self.heights -= RADIUS if np.nanmin(self.heights) > RADIUS / 2 else 0

    def place(self, column: float, row: float) -> tuple[float, float]:
        x, y = self.grid * (column + 0.5, row + 0.5)
        (longitude,), (latitude,) = transform(self.crs, DEGREES, [x], [y])
        return latitude, longitude

    def at_pixel(self, column: Array, row: Array) -> Array:
        left, top = np.clip(column, 0, COLUMNS - 2).astype(int), np.clip(row, 0, ROWS - 2).astype(int)
        lines = [
            self.heights[top + step, left] * (1 + left - column) + self.heights[top + step, left + 1] * (column - left)
            for step in (0, 1)
        ]
        inside = (column >= 0) & (column <= COLUMNS - 1) & (row >= 0) & (row <= ROWS - 1)
        return np.where(inside, lines[0] * (1 + top - row) + lines[1] * (row - top), np.nan)

    def skyline_deg(self, column: float, row: float, mast_m: float, azimuth_deg: float) -> float:
        latitude, longitude = self.place(column, row)
        eye_m = RADIUS + self.at_pixel(np.array(column), np.array(row)) + mast_m
        distances_m, azimuth = np.geomspace(0.01, 4000, 100_000), np.radians(azimuth_deg)
        around = f"+proj=aeqd +lat_0={latitude} +lon_0={longitude} +R={RADIUS}"
        x, y = transform(around, self.crs, distances_m * np.sin(azimuth), distances_m * np.cos(azimuth))
        columns, rows = ~self.grid * (np.array(x), np.array(y))
        ground_m, arcs = RADIUS + self.at_pixel(columns - 0.5, rows - 0.5), distances_m / RADIUS
        return float(np.degrees(np.nanmax(np.arctan2(ground_m * np.cos(arcs) - eye_m, ground_m * np.sin(arcs)))))


def write_table(name: str, header: str, rows: list[list[object]]) -> None:
    with (OUT / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def main() -> None:
    warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
    OUT.mkdir(parents=True, exist_ok=True)
    for write in (write_encodings, write_projections, write_pds3, write_refused):
        write()
    random = np.random.default_rng(1)
    names = sorted(path.name for path in OUT.glob("*.tif") if not path.name.startswith(("bad_", "mosaic")))
    names = [f"{name}#1" if name in ("interleaved.tif", "planar.tif") else name for name in names]
    names += ["interleaved.tif#2", "planar.tif#3", "polar.lbl", "attached.img", "kilometre_radii.lbl"]
    names += write_metadata()
    heights: list[list[object]] = []
    for name in names:
        dem = Dem(name)
        for column, row in [(9.5, 8.2), (4.1, 3.5), (19.7, 16.6), (20.2, 3), *random.uniform(0, 17, (3, 2))]:
            heights.append(
                [name, *dem.place(column, row), round(float(dem.at_pixel(np.array(column), np.array(row))), 5)]
            )
    write_table("heights.csv", "file latitude longitude height_m", heights)
    masks = {name: np.isfinite(Dem(name).heights).ravel() for name in names}
    write_table(
        "masks.csv",
        "file has_data",
        [[name, "".join(map(str, mask.astype(int)))] for name, mask in masks.items() if not mask.all()],
    )
    remedies: list[list[object]] = [
        [*row, *Dem(truth).place(10, 9), Dem(truth).heights[9, 10]] for *row, truth in try_remedies()
    ]
    write_table("remedies.csv", "file advice mended latitude longitude height_m", remedies)

    skylines: list[list[object]] = []
    for name in ("strips.tif", "holed.tif", "orthographic.tif", "degrees.tif"):
        dem = Dem(name)
        for column, row, mast_m in ((5.3, 11.6, 0.0), (14.8, 4.4, 2.0), (16.1, 13.9, 150.0)):
            for azimuth_deg in range(10, 360, 60):
                elevation_deg = round(dem.skyline_deg(column, row, mast_m, azimuth_deg), 5)
                skylines.append([name, *dem.place(column, row), mast_m, azimuth_deg, elevation_deg])
    write_table("skylines.csv", "file latitude longitude mast_m azimuth_deg elevation_deg", skylines)


if __name__ == "__main__":
    main()
