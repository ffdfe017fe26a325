"""Writes tests/scenes/physics/saddle.tif, a DEM whose height is known everywhere in closed form."""

from pathlib import Path

import numpy as np
import rasterio

OUT = Path(__file__).resolve().parents[2] / "tests" / "scenes" / "physics" / "saddle.tif"
PIXEL_M, COLUMNS, ROWS, WEST_M, NORTH_M = 4.0, 30, 17, -50.0, 40.0


def main() -> None:
    east, north = np.meshgrid(
        WEST_M + PIXEL_M * (np.arange(COLUMNS) + 0.5), NORTH_M - PIXEL_M * (np.arange(ROWS) + 0.5)
    )
    # Bilinear, so that interpolation gives it exactly; and unlike itself under any flip or transpose.
    heights = 0.15 * east - 0.06 * north + 0.003 * east * north
    transform = rasterio.Affine(PIXEL_M, 0, WEST_M, 0, -PIXEL_M, NORTH_M)
    layout = {"width": COLUMNS, "height": ROWS, "count": 1, "dtype": "float32", "transform": transform}
    with rasterio.open(OUT, "w", driver="GTiff", crs="+proj=eqc +R=1737400", **layout) as dem:
        dem.write(heights.astype("float32"), 1)


if __name__ == "__main__":
    main()
