"""Whole-raster horizons beside topocalc and GRASS `r.horizon`, and the cost of an 18.6-year map.

Either peer is left out if it is missing. GRASS is Debian's grass-core. topocalc builds with
`tools/python -m pip install cython setuptools_scm wheel`, and then `... install --no-build-isolation topocalc`.
The DEM is 51 km of the south pole from the built-in grid, with seeded fractal roughness down to its pixels.
"""

import argparse
import csv
import importlib.util
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio
from harness import ROOT, binary, measure
from rasterio.warp import transform

sys.path.append(str(ROOT / "tools"))
import polar_dem  # noqa: E402

EXTENT_M, AZIMUTHS, MAST_M = 51_200, 64, 2
RMS_SLOPE = 0.1


def write_dem(path: Path, side: int, extent_m: float = EXTENT_M) -> None:
    pixel_m, random = extent_m / side, np.random.default_rng(1)
    cycles_per_m = np.hypot(*np.meshgrid(np.fft.rfftfreq(side, pixel_m), np.fft.fftfreq(side, pixel_m)))
    # Each octave below 8 km adds the same slope.
    spectrum = np.where(cycles_per_m > 1 / 8000, np.maximum(cycles_per_m, 1e-9) ** -2.0, 0)
    roughness = np.fft.irfft2(spectrum * np.fft.rfft2(random.normal(size=(side, side))))
    roughness *= RMS_SLOPE / np.std(np.diff(roughness) / pixel_m)
    polar_dem.write(path, polar_dem.heights_m(side, pixel_m) + roughness, pixel_m)


def grass_cpu_s(dem: Path) -> float:
    """For one azimuth, without the cost of starting GRASS and importing the DEM."""

    def cpu_s(command: str) -> float:
        script = f'r.in.gdal input="$0" output=dem && g.region raster=dem && {command}'
        return measure(["grass", "--tmp-location", dem, "--exec", "sh", "-c", script, dem]).cpu_s

    return cpu_s("r.horizon elevation=dem direction=30 output=horizon") - cpu_s("true")


def topocalc_cpu_s(dem: Path) -> float:
    """For one azimuth, as the mean of three, with the DEM already in memory."""
    horizon = importlib.import_module("topocalc.horizon").horizon
    with rasterio.open(dem) as file:
        heights_m, pixel_m = file.read(1).astype(float), file.res[0]
    start = time.process_time()
    for azimuth in (0, 30, -120):
        horizon(azimuth, heights_m, pixel_m)
    return (time.process_time() - start) / 3


def errors_deg(horizons: Path, flags: list[object]) -> list[float]:
    """The raster against single rays, at random pixels."""
    errors = []
    with rasterio.open(horizons) as file:
        for row, column in np.random.default_rng(2).integers(0, file.width, (40, 2)):
            x_m, y_m = file.xy(row, column)
            (longitude,), (latitude,) = transform(file.crs, f"+proj=longlat +R={polar_dem.RADIUS_M}", [x_m], [y_m])
            bands = file.read(window=((row, row + 1), (column, column + 1))).ravel()
            # At the south pole, the raster's up is at minus the longitude from north.
            command = [binary(), "horizon", *flags, "--site", f"{latitude},{longitude}", "--azimuths", 7200]
            table = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout
            azimuths, elevations = np.array(list(csv.reader(table.splitlines()))[1:], float).T
            rays = np.interp(np.arange(AZIMUTHS) * 360 / AZIMUTHS - longitude, azimuths, elevations, period=360)
            errors.extend(np.abs(bands - rays))
    return errors


def bench_horizons(folder: Path, dem: Path) -> None:
    out = folder / "horizons.tif"
    peers_s = {"topocalc": topocalc_cpu_s(dem)} if importlib.util.find_spec("topocalc") else {}
    peers_s |= {"r.horizon": grass_cpu_s(dem)} if shutil.which("grass") else {}
    for name, peer_s in peers_s.items():
        print(f"{name}: {peer_s:.2f} CPU s an azimuth")
    for base in ("none", "global"):
        flags = ["--dem", dem, "--base", base, "--mast", MAST_M]
        cost = measure([binary(), "horizon", *flags, "--azimuths", AZIMUTHS, "--out", out], repeats=2)
        each_s = cost.cpu_s / AZIMUTHS
        ratio = "".join(f", {peer_s / each_s:.0f} times {name}" for name, peer_s in peers_s.items())
        half, most = np.percentile(errors_deg(out, flags), [50, 95])
        print(f"--base {base}: {each_s:.4f} CPU s an azimuth{ratio}; half within {half:.3f} deg, 95% within {most:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=["horizons", "map"], default="horizons")
    parser.add_argument("--side", type=int, default=1024, help="pixels")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dem = folder / "dem.tif"
        write_dem(dem, args.side)
        if args.job == "horizons":
            bench_horizons(folder, dem)
        else:
            span = ["--epoch", "2027-01-01", "--duration", "18.6y", "--every", "1h"]
            cost = measure([binary(), "map", "--dem", dem, "--mast", MAST_M, *span, "--out", folder / "maps"])
            print(f"map, {args.side} x {args.side}, 18.6 years hourly: {cost}")


if __name__ == "__main__":
    main()
