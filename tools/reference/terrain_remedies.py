"""Follows the advice in each of Perilune's messages about a DEM with GDAL's programs, for terrain.py."""

import shutil
import subprocess
from collections.abc import Iterator

import numpy as np
from rasterio.control import GroundControlPoint
from terrain_files import COLUMNS, DEGREES, OUT, POLAR, RADIUS, ROWS, SOUTH, geotiff, north_up, surface

WARP = "gdalwarp -t_srs '+proj=stere +lat_0=LAT +lon_0=LON +R=1737400' -r bilinear -ot Float32 -dstnodata nan"
UNSCALE = "gdal_translate -unscale -ot Float64"
DECODE = "gdal_translate -ot Float32 -co COMPRESS=DEFLATE"
PLACE = "gdal_translate -a_srs IAU_2015:30135 -a_ullr LEFT TOP RIGHT BOTTOM"
CORNERS = {"LEFT TOP RIGHT BOTTOM": "30000 50000 32100 48200"}
AT_POLAR = {"LAT": "-88.08", "LON": "32.3"}
AT_DEGREES = {"LAT": "40.96", "LON": "23.04"}


def run(line: str) -> None:
    subprocess.run(line, shell=True, check=True, cwd=OUT, stdout=subprocess.DEVNULL)


def follow(name: str, advice: list[str], truth: str = "strips.tif", blanks: dict[str, str] | None = None) -> list[str]:
    """Gives the file, the advice, the file that it makes, and a sound file of the same ground."""
    mended = f"remedies/{name.split('/')[-1].split('.')[0].removeprefix('bad_')}_mended.tif"
    for line in advice:
        for blank, value in (blanks or {}).items():
            line = line.replace(blank, value)
        run(f"{line} {mended}" if line.startswith("gdal_edit") else f"{line} {name} {mended}")
    return [name, "|".join(advice), mended, truth]


def try_remedies() -> Iterator[list[str]]:
    shutil.rmtree(OUT / "remedies", ignore_errors=True)
    (OUT / "remedies").mkdir()
    heights, degrees = surface(), north_up(23, 41, 0.004)
    holed = heights * 2
    holed[2:4, 2:4] = -32768

    run("gdal_translate -of ENVI --config GDAL_PAM_ENABLED NO strips.tif remedies/envi.dat")
    yield follow("remedies/envi.dat", ["gdal_translate -of GTiff"])
    geotiff("remedies/twelve_bits.tif", values=heights.round(), dtype="uint16", nbits=12)
    yield follow("remedies/twelve_bits.tif", [DECODE])

    yield follow("bad_no_georeferencing.tif", [PLACE], blanks=CORNERS)
    yield follow("bad_no_system.tif", [PLACE], blanks=CORNERS)
    yield follow("bad_earth_degrees.tif", ["gdal_translate -a_srs IAU_2015:30100"], "degrees.tif")
    yield follow("bad_ellipsoid.tif", [WARP], "degrees.tif", AT_DEGREES)
    run(f"gdalwarp -t_srs '+proj=sinu +R={RADIUS}' -r bilinear -dstnodata nan degrees.tif remedies/sinusoidal.tif")
    yield follow("remedies/sinusoidal.tif", [WARP], "degrees.tif", AT_DEGREES)
    corners = [(column, row) for column in (0, COLUMNS) for row in (0, ROWS)]
    points = [GroundControlPoint(row, column, *(POLAR * (column, row))) for column, row in corners]
    geotiff("remedies/control_points.tif", SOUTH, None, gcps=points)
    yield follow("remedies/control_points.tif", [WARP], blanks=AT_POLAR)

    to_metres = [UNSCALE, "gdal_edit.py -scale 1000 -units m"]
    yield follow("bad_declared_km.tif", to_metres)
    in_km = {"scales": [0.0005], "offsets": [RADIUS / 1000], "units": ["km"]}
    geotiff("remedies/km_radii.tif", values=holed, dtype="int16", nodata=-32768, attributes=in_km)
    yield follow("remedies/km_radii.tif", to_metres)
    geotiff("remedies/feet.tif", values=heights / 0.3048, attributes={"units": ["ft"]})
    any_unit = [UNSCALE, "gdal_edit.py -scale METRES_IN_A_UNIT -units m"]
    yield follow("remedies/feet.tif", any_unit, blanks={"METRES_IN_A_UNIT": "0.3048"})
    geotiff("remedies/filler.tif", values=np.where(holed < 0, -99999, holed), attributes={"scales": [0.5]})
    yield follow("remedies/filler.tif", ["gdal_translate -a_nodata VALUE"], blanks={"VALUE": "-99999"})
    geotiff("remedies/centimetres.tif", values=heights * 100, dtype="int32")
    yield follow("remedies/centimetres.tif", ["gdal_translate -a_scale SCALE"], blanks={"SCALE": "0.01"})
    larger = DEGREES.replace(str(RADIUS), "1738000")
    geotiff("remedies/other_sphere.tif", larger, degrees, (heights - 600) * 2, {"scales": [0.5]})
    yield follow("remedies/other_sphere.tif", ["gdal_translate -a_scale 0.5 -a_offset 1738000"], "degrees.tif")
