"""Writes DEMs whose meaning lies in masks, sidecars and names, for terrain.py."""

import shutil
import struct
from pathlib import Path

import numpy as np
import rasterio
from rasterio import Affine
from rasterio.crs import CRS
from rasterio.enums import Resampling
from terrain_files import (
    COLUMNS,
    DEGREES,
    OUT,
    POLAR,
    RADIUS,
    ROWS,
    SOUTH,
    TILES,
    Array,
    geotiff,
    north_up,
    pds3,
    surface,
)

MOON = f"+R={RADIUS}"
# Zone 25 south of the USGS's lunar transverse Mercator grid.
LTM = f"+proj=tmerc +lon_0=16 +k=0.999 +x_0=250000 +y_0=2500000 {MOON}"
INTEGERS = "SAMPLE_TYPE = MSB_INTEGER; SAMPLE_BITS = 16"
POLAR_MAP = (
    'MAP_PROJECTION_TYPE = "POLAR STEREOGRAPHIC"; CENTER_LATITUDE = -90; CENTER_LONGITUDE = 0; '
    "MAP_SCALE = 0.1; LINE_PROJECTION_OFFSET = 499.5; SAMPLE_PROJECTION_OFFSET = -300.5"
)


def has_data() -> Array:
    """255 or 0, with gaps that cross the edges of tiles and of the bytes in a row of bits."""
    mask = np.full((ROWS, COLUMNS), 255.0)
    mask[7:10, 7:12] = mask[15:, 15:20] = mask[0, 20] = 0
    return mask


def filled(filler: float = 0) -> Array:
    return np.where(has_data() > 0, surface(), filler)


def add_mask(name: str, inside: bool, overviews: bool = False) -> None:
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=inside), rasterio.open(OUT / name, "r+") as file:
        if overviews:
            file.build_overviews([2], Resampling.average)
        file.write_mask(has_data().astype("uint8"))


def add_aux(name: str, band: str = "", dataset: str = "", number: int = 1) -> None:
    text = f'<PAMDataset>\n{dataset}\n<PAMRasterBand band="{number}">{band}</PAMRasterBand>\n</PAMDataset>\n'
    (OUT / f"{name}.aux.xml").write_text(text)


def replace_doubles(name: str, old: tuple[float, ...], new: tuple[float, ...]) -> None:
    """Makes tags that GDAL reads and other programs write."""
    before, after, content = struct.pack("<3d", *old), struct.pack("<3d", *new), (OUT / name).read_bytes()
    assert before in content, name
    (OUT / name).write_bytes(content.replace(before, after))


def write_masks() -> None:
    geotiff("metadata/mask_inside.tif", values=filled(), blockysize=5)
    add_mask("metadata/mask_inside.tif", inside=True)
    geotiff("metadata/mask_big_tiles.tif", values=filled(), bigtiff="yes", endianness="big", **TILES)
    add_mask("metadata/mask_big_tiles.tif", inside=True, overviews=True)
    both = filled()
    both[3:5, 3:6] = -9999
    geotiff("metadata/mask_and_nodata.tif", values=both, nodata=-9999, compress="zstd")
    add_mask("metadata/mask_and_nodata.tif", inside=True)
    geotiff("metadata/mask_beside.tif", values=filled())
    add_mask("metadata/mask_beside.tif", inside=False)
    with_alpha = np.stack([filled(), has_data()])
    geotiff("metadata/alpha_u16.tif", values=with_alpha, dtype="uint16", alpha="yes")
    geotiff("metadata/alpha_float.tif", values=with_alpha, alpha="yes", interleave="band", **TILES)
    geotiff("metadata/alpha_in_aux.tif", values=with_alpha, dtype="int16")
    add_aux("metadata/alpha_in_aux.tif", "<ColorInterp>Alpha</ColorInterp>", number=2)
    geotiff("metadata/white_is_zero.tif", dtype="uint16", photometric="miniswhite")


def write_calibrations() -> None:
    geotiff("metadata/aux_scale.tif", values=filled(-16000) * 2, dtype="int16")
    add_aux("metadata/aux_scale.tif", "<NoDataValue>-3.2E+04</NoDataValue><Offset>-70</Offset><Scale>0.5</Scale>")
    own = {"scales": [2], "offsets": [300], "units": ["km"]}
    geotiff("metadata/aux_overrides.tif", values=filled(-9999.9), nodata=surface()[0, 0], attributes=own)
    add_aux("metadata/aux_overrides.tif", "<NoDataValue>-9999.9</NoDataValue><Scale>1.5</Scale><UnitType>m</UnitType>")
    slope_first = np.stack([surface() / 100, surface(), surface() / 50])
    names = {"descriptions": ["DEM slope", "Elevation", "height error"]}
    geotiff("metadata/named_bands.tif", values=slope_first, attributes=names)
    geotiff("metadata/named_in_aux.tif", values=slope_first)
    add_aux("metadata/named_in_aux.tif", "<Description>Elevation</Description>", number=2)
    vertical = 'VERT_CS["height",VERT_DATUM["sphere",2005],UNIT["metre",1],AXIS["Up",UP]]'
    compound = f'COMPD_CS["Moon",{CRS.from_proj4(SOUTH).to_wkt()},{vertical}]'
    geotiff("metadata/vertical_scale.tif", compound)
    replace_doubles("metadata/vertical_scale.tif", (100, 100, 1), (100, 100, 0.5))
    replace_doubles("metadata/vertical_scale.tif", (30_000, 50_000, 0), (30_000, 50_000, 40))


def write_placements() -> None:
    geotiff("metadata/transverse_mercator.tif", LTM, north_up(235_000, 2_227_000, 100))
    tilted = f"+proj=tmerc +lat_0=40 +lon_0=-170 {MOON}"
    geotiff("metadata/transverse_mercator_far.tif", tilted, north_up(-900_000, 700_000, 100))
    zone = f"+proj=tmerc +lon_0=15 +k=0.9996 +x_0=500000 {MOON}"
    geotiff("metadata/utm_zone.tif", zone, north_up(480_000, 600_000, 100))
    turned = POLAR * Affine.rotation(10)
    geotiff("metadata/aux_moves.tif")
    add_aux("metadata/aux_moves.tif", dataset=f"<GeoTransform>{str(turned.to_gdal())[1:-1]}</GeoTransform>")
    systems = {
        "polar": (f"+proj=stere +lat_0=90 +lat_ts=75 +lon_0=-45 +x_0=2e3 +y_0=-7e3 {MOON}", POLAR),
        "polar_scaled": (f"+proj=stere +lat_0=-90 +k=0.994 +x_0=5e3 {MOON} +units=km", north_up(30, 50, 0.1)),
        "cylinder": (f"+proj=eqc +lat_ts=40 +lon_0=180 {MOON}", POLAR),
        "mercator": (LTM, POLAR),
        "degrees": (DEGREES, north_up(23, 41, 0.004)),
    }
    dialects = {"wkt1": "WKT1_GDAL", "wkt2": "WKT2_2019", "esri": "WKT1_ESRI"}
    for system, (definition, grid) in systems.items():
        for dialect, version in dialects.items():
            name = f"metadata/{dialect}_{system}.tif"
            geotiff(name, grid=grid, dtype="int16")
            add_aux(name, dataset=f"<SRS>{CRS.from_proj4(definition).to_wkt(version=version)}</SRS>")
    geotiff("metadata/baseline.tif", profile="baseline", attributes={"scales": [2]})
    geotiff("metadata/world_file.tif", grid=None)
    centre = turned * Affine.translation(0.5, 0.5)
    lines = (centre.a, centre.d, centre.b, centre.e, centre.c, centre.f)
    (OUT / "metadata/world_file.tfw").write_text("".join(f"{number}\n" for number in lines))
    geotiff("metadata/negative_height.tif")
    replace_doubles("metadata/negative_height.tif", (100, 100, 0), (100, -100, 0))


def write_products() -> None:
    pds3("metadata/usual_null", filled(-32768).astype(">i2").tobytes(), f"{INTEGERS}; SCALING_FACTOR = 0.5", POLAR_MAP)
    pds3("metadata/product_with_sidecars", filled().astype(">i2").tobytes(), INTEGERS, POLAR_MAP)
    add_aux("metadata/product_with_sidecars.lbl", "<Offset>25</Offset><Scale>2</Scale>")
    shutil.copy(OUT / "metadata/mask_beside.tif.msk", OUT / "metadata/product_with_sidecars.lbl.msk")
    pds3(
        "metadata/product_mercator",
        surface().astype(">i2").tobytes(),
        INTEGERS,
        "MAP_PROJECTION_TYPE = TRANSVERSE_MERCATOR; CENTER_LATITUDE = -9; CENTER_LONGITUDE = 16; "
        "MAP_SCALE = 0.1; LINE_PROJECTION_OFFSET = 499.5; SAMPLE_PROJECTION_OFFSET = -300.5",
    )


def write_metadata() -> list[str]:
    """Gives the names of the DEMs."""
    shutil.rmtree(OUT / "metadata", ignore_errors=True)
    (OUT / "metadata").mkdir()
    for write in (write_masks, write_calibrations, write_placements, write_products):
        write()
    paths: list[Path] = [*OUT.glob("metadata/*.tif"), *OUT.glob("metadata/*.lbl")]
    return sorted(f"metadata/{path.name}" for path in paths)
