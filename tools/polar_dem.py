"""Resamples the built-in LOLA grid to a south polar stereographic GeoTIFF, to try `perilune map` on."""

import argparse
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray

GLOBAL_GRID = Path(__file__).resolve().parents[1] / "scenes/bodies/moon_lola_8ppd.tif"
RADIUS_M = 1_737_400.0


def heights_m(side: int, pixel_m: float) -> NDArray[np.float64]:
    """Bilinear heights on a square about the south pole."""
    with rasterio.open(GLOBAL_GRID) as file:
        grid = file.read(1) * file.scales[0]
    rows, columns = grid.shape
    # Past the last row, the ground runs to that row's mean at the pole.
    grid = np.vstack([grid, 2 * grid[-1].mean() - grid[-1]])
    axis_m = (np.arange(side) - (side - 1) / 2) * pixel_m
    x_m, y_m = np.meshgrid(axis_m, -axis_m)
    row = (1 - 2 * np.arctan(np.hypot(x_m, y_m) / (2 * RADIUS_M)) / np.pi) * rows - 0.5
    column = (np.arctan2(x_m, y_m) / (2 * np.pi) + 1.5) * columns - 0.5
    top, left = row.astype(int), column.astype(int)
    above, below = (
        grid[line, left % columns] * (1 + left - column) + grid[line, (left + 1) % columns] * (column - left)
        for line in (top, top + 1)
    )
    blended: NDArray[np.float64] = above + (below - above) * (row - top)
    return blended


def write(path: Path, heights: NDArray[np.float64], pixel_m: float) -> None:
    side = len(heights)
    grid = rasterio.Affine(pixel_m, 0, -side * pixel_m / 2, 0, -pixel_m, side * pixel_m / 2)
    with rasterio.open(
        path, "w", "GTiff", side, side, 1, f"+proj=stere +lat_0=-90 +R={RADIUS_M}", grid, "float32"
    ) as file:
        file.write(heights.astype(np.float32), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--side", type=int, default=320, help="pixels")
    parser.add_argument("--pixel", type=float, default=1000, help="metres")
    args = parser.parse_args()
    write(args.out, heights_m(args.side, args.pixel), args.pixel)


if __name__ == "__main__":
    main()
