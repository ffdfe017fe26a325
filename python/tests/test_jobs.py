import json
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, assert_same_numbers, command
from pxr import Usd, UsdGeom

import perilune

FLOOR = (-86.52309, 59.95658)


def test_a_run_writes_the_command_lines_bytes():
    summary = perilune.run("builtin:malapert", duration="20d", every="1d", telemetry="ours.csv")
    command("run", "builtin:malapert", "--duration", "20d", "--every", "1d", "--telemetry", "theirs.csv")
    assert Path("ours.csv").read_bytes() == Path("theirs.csv").read_bytes()
    assert summary.ok and "/Site/Summit" in repr(summary)
    assert 0 < summary.figures["/Site/Summit.lit_share"] < 1


def test_a_broken_rule_is_in_the_summary():
    summary = perilune.run("builtin:malapert", limits="/Site/Summit.sun_visible>=0.5")
    assert not summary.ok and "sun_visible" in summary.problems[0]


def test_a_sweep_is_the_command_lines():
    area = "/Site/Rover/Chassis/LeftPanel.perilune:panel:area"
    Path("idle.rhai").write_text('wait_for("1h");')
    dates = ("2027-01-14", np.datetime64("2027-01-15"))
    table = perilune.sweep("builtin:shadow", epochs=dates, vary={area: [0.5, 1]}, script="idle.rhai")
    flags = ["--epochs", "2027-01-14..2027-01-15", "--vary", f"{area}=0.5,1", "--script", "idle.rhai"]
    command("sweep", "builtin:shadow", *flags, "--out", "theirs.csv")
    assert_same_numbers(table, Path("theirs.csv").read_text())
    assert len(table["case"]) == 4


def test_sampled_landings_are_the_command_lines():
    table = perilune.sweep("builtin:malapert", duration="1d", disperse=50, dem_error_m=0.4, samples=3, seed=5)
    flags = ["--duration", "1d", "--disperse", 50, "--dem-error", 0.4, "--samples", 3, "--seed", 5]
    command("sweep", "builtin:malapert", *flags, "--out", "theirs.csv")
    assert_same_numbers(table, Path("theirs.csv").read_text())
    for spread in table.statistics["all"]["figures"]:
        assert spread["p95"] == pytest.approx(np.nanpercentile(table[spread["figure"]], 95), rel=1e-6, abs=1e-6)


def test_a_sweeps_shards_merge_into_the_whole():
    options = dict(duration="1d", disperse=50, samples=3)
    perilune.sweep("builtin:malapert", **options, out="whole.csv")
    for shard in ["1/2", "2/2"]:
        assert perilune.sweep("builtin:malapert", **options, out="parts.csv", shard=shard).statistics is None
    merged = perilune.sweep("builtin:malapert", **options, out="parts.csv", merge=True)
    assert merged.statistics["all"]["cases"] == 3
    assert Path("parts.csv").read_text() == Path("whole.csv").read_text()


def test_a_route_is_the_command_lines():
    route = perilune.route("builtin:shadow", "/Site/Rover", FLOOR, duration="1d", report=True)
    flags = ["--vehicle", "/Site/Rover", "--to", "{},{}".format(*FLOOR), "--duration", "1d"]
    assert_same_numbers(route.itinerary, command("route", "builtin:shadow", *flags, "--out", "theirs.geojson"))
    assert json.loads(route.geojson) == json.loads(Path("theirs.geojson").read_text())
    assert route.points["latitude_deg"][-1] == pytest.approx(FLOOR[0])
    assert "<iframe" in route.report._repr_html_()
    with pytest.raises(perilune.NoRoute, match="slope"):
        perilune.route("builtin:shadow", "/Site/Rover", FLOOR, duration="1d", max_slope_deg=0.5)


def test_matrices_are_pixars():
    path = ROOT / "scenes/assets/rover.usda"
    found, stage = perilune.inspect(path), Usd.Stage.Open(str(path))
    assert len(found.matrices) > 20
    for prim, matrix in zip(found.prims["path"], found.matrices, strict=True):
        right = UsdGeom.XformCache().GetLocalToWorldTransform(stage.GetPrimAtPath(str(prim)))
        np.testing.assert_allclose(matrix, right, atol=1e-6)
