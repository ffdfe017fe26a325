import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio
import xarray
from conftest import SITE, assert_same_numbers, command
from rasterio.warp import transform

import perilune

AT_SITE = ["--site", "{},{}".format(*SITE), "--mast", 2]


def test_the_sky_and_its_windows_are_the_command_lines():
    span = ["--epoch", "2027-03-01", "--duration", "30d"]
    sky = perilune.sky(SITE, "2027-03-01", duration="30d", every="6h", mast_m=2)
    assert_same_numbers(sky, command("sky", *AT_SITE, *span, "--every", "6h"))
    assert pd.DataFrame(sky).utc[0] == pd.Timestamp("2027-03-01")
    assert "121 rows" in repr(sky)
    windows = perilune.windows(SITE, "2027-03-01", "30d", mast_m=2)
    assert_same_numbers(windows, command("sky", *AT_SITE, *span, "--windows"))


def test_every_spelling_of_an_epoch_is_the_same_instant():
    east = datetime.timezone(datetime.timedelta(hours=2))
    spellings = [datetime.date(2027, 3, 1), datetime.datetime(2027, 3, 1, 2, tzinfo=east), np.datetime64("2027-03")]
    right = perilune.sky(SITE, "2027-03-01T00:00:00Z")["et_s"]
    for epoch in [*spellings, pd.Timestamp("2027-03-01"), pd.date_range("2027-03-01", periods=1)]:
        assert perilune.sky(SITE, epoch)["et_s"] == right


def test_arrays_of_places_and_epochs_give_a_row_for_each_pair():
    epochs = np.array(["2027-03-09", "2027-03-01"], "datetime64[D]")
    both = pd.DataFrame(perilune.sky([SITE, (0.67, 23.47)], epochs))
    assert list(both.latitude_deg) == [SITE[0], SITE[0], 0.67, 0.67]
    assert both.sun_el_deg[3] == perilune.sky((0.67, 23.47), "2027-03-01")["sun_el_deg"][0]


def test_an_array_is_a_dem_that_lies_where_gdal_puts_it(crater):
    with rasterio.open("crater.tif", "w", **crater.profile) as file:
        file.write(crater.values, 1)
        x, y = file.xy([10, 24], [30, 20])
    longitudes, latitudes = transform(crater.crs, "IAU_2015:30100", x, y)
    for dem in (crater, "crater.tif"):
        heights_m = perilune.heights(np.column_stack([latitudes, longitudes]), dems=dem, base="none")
        np.testing.assert_allclose(heights_m, crater.values[[10, 24], [30, 20]], atol=1e-3)
    assert np.isnan(perilune.heights((0, 0), dems=crater, base="none"))
    skyline = perilune.skyline((-89.99, 0), dems=crater, base="sphere", azimuths=36)
    flags = ["--dem", "crater.tif", "--base", "sphere", "--azimuths", 36, "--sources"]
    assert_same_numbers(skyline, command("horizon", "--site", "-89.99,0", *flags))


def test_rasters_are_the_command_lines_files(crater):
    crater.save("crater.tif")
    flags = ["--dem", "crater.tif", "--base", "sphere"]
    command("map", *flags, "--epoch", "2027-01-01", "--duration", "30d", "--every", "1h", "--out", "maps")
    command("horizon", *flags, "--azimuths", 8, "--out", "horizons.tif")
    maps = perilune.maps(crater, "2027-01-01", "30d", base="sphere")
    horizons = perilune.horizons(crater, azimuths=8, base="sphere")
    for raster, path in [(horizons, "horizons.tif"), *((maps[name], f"maps/{name}.tif") for name in maps)]:
        with rasterio.open(path) as file:
            np.testing.assert_array_equal(raster.values, file.read().squeeze(), path)
            assert raster.transform == file.transform[:6]
            assert transform(raster.crs, file.crs, [500], [300]) == ([pytest.approx(500)], [pytest.approx(300)])
    assert_same_numbers(maps.sites, Path("maps/sites.csv").read_text(), np.float32)
    assert xarray.DataArray(maps["sun_mean"].values, maps["sun_mean"].coords).sel(x=25, y=25) == 0
    assert maps._repr_png_().startswith(b"\x89PNG")

    for sharing in [{"shard": "1/2"}, {"shard": "2/2"}, {"merge": True}]:
        merged = perilune.horizons(crater, azimuths=8, base="sphere", out="parts.tif", **sharing)
    np.testing.assert_array_equal(merged.values, horizons.values)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"site": (123, 4)}, "latitude"),
        ({"site": (1, 2, 3)}, "shape"),
        ({"epoch": "2027-13-01"}, "2027-13-01"),
        ({"duration": "3 fortnights"}, "fortnights"),
        ({"mast_m": "tall"}, "mast_m"),
        ({"dems": "absent.tif"}, "absent.tif"),
    ],
)
def test_a_bad_argument_is_named(arguments, words):
    with pytest.raises(perilune.InputError, match=words):
        perilune.sky(**{"site": SITE, "epoch": "2027-03-01", **arguments})


def test_a_doubt_is_a_warning_at_the_callers_line_that_names_no_flag():
    with pytest.warns(perilune.PeriluneWarning) as caught:
        perilune.sky(SITE, "2027-03-01", duration="10d", every="1d")
    assert caught[0].filename == __file__
    assert caught[0].message.code and "--" not in str(caught[0].message)


def test_a_crop_temperatures_and_footprints_are_the_command_lines(crater):
    crater.save("crater.tif")
    (path,) = perilune.crop("crater.tif", (-90, 0), 900, "crop.tif")
    assert "80s-20m" in perilune.dem_products()["name"]
    flags = ["--dem", path, "--base", "sphere", "--temperature", "--epoch", "2027-01-01", "--duration", "5d"]
    sky = perilune.sky((-89.99, 0), "2027-01-01", duration="5d", dems=path, base="sphere", temperature=True)
    assert_same_numbers(sky, command("sky", "--site", "-89.99,0", *flags))
    options = {"base": "sphere", "temperature": True, "ellipse": (120, 60, 45), "region": (-90, 0, 800)}
    maps = perilune.maps(path, "2027-01-01", "5d", max_slope_deg=30, **options)
    flags += ["--ellipse", "120,60,45", "--region", "-90,0,800", "--max-slope", 30]
    assert_same_numbers(maps.sites, command("map", *flags, "--out", "maps"), np.float32)
    with rasterio.open("maps/temperature_max_k.tif") as file:
        np.testing.assert_array_equal(maps["temperature_max_k"], file.read(1))
