"""Writes small DEMs of an analytic surface with GDAL, in each encoding and projection, for terrain.py."""

from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio import Affine

Array = NDArray[np.float64]
OUT = Path(__file__).resolve().parents[2] / "tests/reference/terrain"
RADIUS = 1_737_400.0
COLUMNS, ROWS = 21, 18
SOUTH = f"+proj=stere +lat_0=-90 +R={RADIUS}"
DEGREES = f"+proj=longlat +R={RADIUS}"
TILES: dict[str, Any] = {"tiled": True, "blockxsize": 16, "blockysize": 16}


def north_up(left: float, top: float, pixel: float) -> Affine:
    return Affine(pixel, 0, left, 0, -pixel, top)


POLAR = north_up(30_000, 50_000, 100)


def surface() -> Array:
    rows, columns = np.mgrid[:ROWS, :COLUMNS]
    ripples = 25 * np.sin(0.9 * columns + 0.3 * rows) * np.cos(0.7 * rows)
    heights: Array = 900 + 4.0 * columns - 3.0 * rows + ripples + 9 * np.sin(2.3 * columns * rows)
    return heights


def geotiff(
    name: str,
    crs: str | None = SOUTH,
    grid: Affine | None = POLAR,
    values: Array | None = None,
    attributes: dict[str, Any] | None = None,
    tags: dict[str, str] | None = None,
    **options: object,
) -> None:
    bands = (surface() if values is None else values).reshape(-1, ROWS, COLUMNS)
    options = {"dtype": "float32", "crs": crs, "transform": grid} | options
    with rasterio.open(OUT / name, "w", "GTiff", COLUMNS, ROWS, len(bands), **options) as file:
        file.update_tags(**(tags or {}))
        file.write(bands.astype(file.dtypes[0]))
        for attribute, value in (attributes or {}).items():
            setattr(file, attribute, value)


def pds3(name: str, image: bytes, sample: str, projection: str, attached: bool = False) -> None:
    record = len(image) // ROWS
    label_records = -(-1400 // record)
    pointer = label_records + 1 if attached else f'"{Path(name).name}.img"'
    label = f"""PDS_VERSION_ID = PDS3
RECORD_TYPE = FIXED_LENGTH
RECORD_BYTES = {record}
TARGET_NAME = MOON /* a comment, with = and " in it */
DESCRIPTION = "A quotation that runs on, with
  LINES = 1 and END inside it"
^IMAGE = {pointer}
OBJECT = IMAGE
  LINES = {ROWS}
  LINE_SAMPLES = {COLUMNS}
  {sample}
END_OBJECT = IMAGE
OBJECT = IMAGE_MAP_PROJECTION
  A_AXIS_RADIUS = 1737.4 <KM>
  B_AXIS_RADIUS = 1737.4 <KM>
  C_AXIS_RADIUS = 1737.4 <KM>
  FIRST_STANDARD_PARALLEL = "N/A"
  POSITIVE_LONGITUDE_DIRECTION = EAST
  {projection}
END_OBJECT = IMAGE_MAP_PROJECTION
END
""".replace("; ", "\n  ")
    text = label.replace("\n", "\r\n").encode()
    if attached:
        (OUT / f"{name}.img").write_bytes(text.ljust(label_records * record) + image)
    else:
        (OUT / f"{name}.lbl").write_bytes(text)
        (OUT / f"{name}.img").write_bytes(image)


def write_mosaic() -> None:
    """A sparse raster too large to read whole, with overviews: level patches 100 m up at the pole, and 600 m up 15 km
    along longitude 90."""
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "sparse_ok": True, "compress": "zstd"}
    size, grid = (9216, 9216, 1), north_up(-23_040, 23_040, 5)
    with rasterio.open(OUT / "mosaic.tif", "w", "GTiff", *size, SOUTH, grid, "int16", -32768, **layout) as file:
        for left, height_m in ((4096, 100), (7608, 600)):
            file.write(np.full((1, 1024, 1024), height_m, "int16"), window=((4096, 5120), (left, left + 1024)))
        file.build_overviews([2, 4, 8])


def write_encodings() -> None:
    heights, holed, sparse = surface(), surface(), surface()
    holed[7:10, 8:12] = sparse[16:, :] = -3.4028226e38
    three = np.stack([heights * 0 + 7, heights, -heights])
    geotiff("strips.tif", blockysize=5)
    geotiff("deflate_tiles.tif", compress="deflate", predictor=3, **TILES)
    for compress in ("zstd", "lerc", "lerc_deflate", "lerc_zstd"):
        geotiff(f"{compress}.tif", compress=compress, **TILES)
    write_mosaic()
    geotiff("big_lzw_f64.tif", dtype="float64", compress="lzw", predictor=3, bigtiff="yes", **TILES)
    geotiff("big_endian_i32.tif", dtype="int32", endianness="big", compress="lzw", predictor=2)
    geotiff("packbits_u8.tif", values=heights / 5, dtype="uint8", compress="packbits", attributes={"scales": [5]})
    scaled = {"scales": [0.25], "offsets": [-100.5], "units": ["metre"]}
    geotiff("scaled_u16.tif", values=heights * 4, dtype="uint16", attributes=scaled)
    geotiff("radii_i16.tif", values=heights * 2, dtype="int16", attributes={"scales": [0.5], "offsets": [RADIUS]})
    geotiff("radii_f64.tif", values=heights + RADIUS, dtype="float64")
    geotiff("holed.tif", values=holed, nodata=-3.4028226e38)
    geotiff("holed_decimal.tif", values=np.where(holed < 0, -9999.9, holed), nodata=-9999.9)
    geotiff("sparse.tif", values=np.where(sparse < 0, -9999, sparse), nodata=-9999, sparse_ok=True, **TILES)
    geotiff("interleaved.tif", values=three, interleave="pixel", compress="deflate", predictor=3, **TILES)
    geotiff("planar.tif", values=three, interleave="band", attributes={"scales": [1, 2, 3]}, **TILES)
    geotiff("point.tif", tags={"AREA_OR_POINT": "Point"})


def write_projections() -> None:
    moon = f"+R={RADIUS}"
    geotiff("north_true_scale.tif", f"+proj=stere +lat_0=90 +lat_ts=75 +lon_0=-45 +x_0=2e3 +y_0=-7e3 {moon}")
    geotiff("south_scaled.tif", f"+proj=stere +lat_0=-90 +k=0.994 +lon_0=30 +x_0=5e5 +y_0=5e5 {moon}")
    geotiff("oblique.tif", f"+proj=stere +lat_0=-85.4 +lon_0=31.5 {moon}")
    geotiff("orthographic.tif", f"+proj=ortho +lat_0=25 +lon_0=-47 {moon}")
    geotiff("equirectangular.tif", f"+proj=eqc +lat_ts=40 +lon_0=180 {moon}", north_up(-3e6, 1.2e6, 100))
    geotiff("equirectangular_origin.tif", f"+proj=eqc +lat_0=-20 +lon_0=10 {moon}")
    geotiff("map_in_km.tif", f"{SOUTH} +units=km", north_up(30, 50, 0.1))
    geotiff("rotated.tif", grid=POLAR * Affine.rotation(25))
    geotiff("south_up.tif", grid=POLAR * Affine.scale(1, -1))
    geotiff("degrees.tif", DEGREES, north_up(23, 41, 0.004))
    geotiff("degrees_past_180.tif", DEGREES, north_up(179.96, -10, 0.004))
    geotiff("degrees_at_the_pole.tif", DEGREES, Affine(4, 0, 100, 0, -0.02, -89.5))
    geotiff("iau_2015.tif", "IAU_2015:30135")


def write_pds3() -> None:
    pds3(
        "polar",
        (surface() * 2).astype("<i2").tobytes(),
        "SAMPLE_TYPE = LSB_INTEGER; SAMPLE_BITS = 16; UNIT = METER; SCALING_FACTOR = 0.5; OFFSET = 1737400.",
        'MAP_PROJECTION_TYPE = "POLAR STEREOGRAPHIC"; CENTER_LATITUDE = -90 <deg>; CENTER_LONGITUDE = 0 <deg>; '
        "MAP_SCALE = 100 <METERS/PIXEL>; LINE_PROJECTION_OFFSET = 499.5; SAMPLE_PROJECTION_OFFSET = -300.5",
    )
    real = surface().astype("<f4")
    real.view("<u4")[3:5, 3:6] = 0xFF7FFFFB
    pds3(
        "attached",
        real.tobytes(),
        "SAMPLE_TYPE = PC_REAL; SAMPLE_BITS = 32; MISSING_CONSTANT = 16#FF7FFFFB#",
        "MAP_PROJECTION_TYPE = EQUIRECTANGULAR; CENTER_LATITUDE = 20.0; CENTER_LONGITUDE = 180.0; "
        "MAP_SCALE = 0.05 <KM/PIXEL>; LINE_PROJECTION_OFFSET = 12200.5; SAMPLE_PROJECTION_OFFSET = 85000.5",
        attached=True,
    )
    pds3(
        "kilometre_radii",
        (surface() / 1000).astype(">f4").tobytes(),
        "SAMPLE_TYPE = IEEE_REAL; SAMPLE_BITS = 32; UNIT = KILOMETER; SCALING_FACTOR = 1; OFFSET = 1737.4",
        'MAP_PROJECTION_TYPE = "POLAR STEREOGRAPHIC"; CENTER_LATITUDE = 90; CENTER_LONGITUDE = 0; '
        "MAP_SCALE = 0.2; LINE_PROJECTION_OFFSET = 8.5; SAMPLE_PROJECTION_OFFSET = 10",
    )


def write_refused() -> None:
    # Malapert Massif, where the built-in grid stands about 4.8 km high.
    malapert = north_up(3000, 122_000, 100)
    geotiff("bad_no_georeferencing.tif", None, None)
    geotiff("bad_no_system.tif", None)
    geotiff("bad_mars.tif", "+proj=stere +lat_0=-90 +R=3396190")
    geotiff("bad_earth.tif", "EPSG:32633")
    geotiff("bad_earth_degrees.tif", "EPSG:4326", north_up(23, 41, 0.004))
    geotiff("bad_ellipsoid.tif", "+proj=longlat +a=1738100 +b=1736000", north_up(23, 41, 0.004))
    geotiff("bad_sinusoidal.tif", f"+proj=sinu +R={RADIUS}")
    geotiff("bad_declared_km.tif", values=surface() / 1000, attributes={"units": ["km"]})
    geotiff("bad_undeclared_km.tif", grid=malapert, values=(surface() + 3900) / 1000)
    geotiff("bad_km_radii.tif", grid=malapert, values=(surface() + 3900 + RADIUS) / 1000)
    geotiff("bad_undeclared_nodata.tif", values=np.where(surface() > 950, -32768, surface()))
    geotiff("bad_empty.tif", values=surface() * np.nan)
    geotiff("bad_picture.tif", values=np.stack([surface() / 5] * 3), dtype="uint8", photometric="rgb")
    with rasterio.open(OUT / "bad_huge.tif", "w", "GTiff", 40_000, 40_000, 1, SOUTH, POLAR, "float32",
                       tiled=True, blockxsize=8192, blockysize=8192, sparse_ok=True):  # fmt: skip
        pass
