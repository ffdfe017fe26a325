import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, assert_same_numbers, command

import perilune
from perilune.gym import ROVER_SCENE

ROVER, CHASSIS = "/Site/Rover", "/Site/Rover/Chassis"


def drive(simulation):
    simulation.drive(ROVER, 0.5, 10)
    simulation.wait(2)
    return simulation.pose(CHASSIS), simulation.vehicle(ROVER), simulation.battery(f"{CHASSIS}/Battery")


def test_python_and_rhai_drive_alike_and_a_reset_is_a_fresh_load():
    Path("drive.rhai").write_text(f'drive("{ROVER}", 0.5, 10); wait(2);')
    simulation = perilune.Simulation(ROVER_SCENE, every=0.5)
    first = drive(simulation)
    assert first[1]["speed_mps"] > 0.2
    simulation.finish()
    command("run", ROVER_SCENE, "--script", "drive.rhai", "--every", "0.5s", "--telemetry", "rows.csv")
    assert_same_numbers(simulation.telemetry(), Path("rows.csv").read_text())
    simulation.reset()
    simulation.spawn_entity("Lander", asset="perilune://scenes/assets/lander.usda", position_m=[0, 0, -9])
    simulation.set_clock_rate(1000)
    simulation.step(20)
    simulation.reset()
    assert drive(simulation) == first
    simulation.reset()
    simulation.run_script("drive.rhai")
    assert simulation.evaluate(f'pose("{CHASSIS}")') == first[0]


def test_a_sunrise_is_where_the_windows_put_it():
    simulation = perilune.Simulation("builtin:apollo11", duration="40d", rate=100_000)
    place = simulation.location("/Site/Eagle")
    windows = perilune.windows((place["latitude_deg"], place["longitude_deg"]), "1969-07-22", "30d")
    dawn = windows["start_utc"][windows["window"] == "sunlight"][-1]
    found = np.datetime64(simulation.wait_for_sunrise("/Site/Eagle").rstrip("Z"))
    assert abs(found - dawn) < np.timedelta64(20, "m")


def test_simulations_run_side_by_side_on_threads_that_did_not_make_them():
    simulations = [perilune.Simulation(ROVER_SCENE) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(drive, simulations[1:])) == 2 * [drive(simulations[0])]


def test_ctrl_c_stops_a_long_call_and_the_simulation_goes_on():
    simulation = perilune.Simulation(ROVER_SCENE)
    simulation.drive(ROVER, 0.01, 0)
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can fire only if the call has released the interpreter's lock.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        simulation.evaluate("loop { wait(0.02); }")
    before_s = simulation.clock()["world_s"]
    simulation.wait(1)
    assert simulation.clock()["world_s"] == pytest.approx(before_s + 1)


def test_progress_is_heard_and_can_stop_a_job():
    def stop(done, total):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        perilune.sweep("builtin:malapert", epochs=("2027-01-01", "2029-01-01"), progress=stop)


def test_problems_are_exceptions_with_fields():
    simulation = perilune.Simulation("builtin:apollo11")
    with pytest.raises(perilune.InputError, match="Eagle") as caught:
        simulation.pose("/Site/Eagel")
    assert caught.value.code == "unknown-name"
    with pytest.raises(perilune.InputError):
        simulation.set_clock_rate(float("nan"))
    with pytest.raises(perilune.InputError):
        simulation.wait(-1)
    with pytest.raises(perilune.ScriptError) as caught:
        simulation.evaluate("let a = 1;\nabsent(a)")
    assert caught.value.line == 2
    with pytest.raises(AttributeError, match="set_clock_rate"):
        simulation.set_clock_rat(1)
    with pytest.raises(perilune.InputError, match="epok"):
        perilune.Simulation("builtin:apollo11", epok="2027-01-01")
    with pytest.raises(perilune.AssertionFailure, match="too dark"):
        simulation.evaluate('assert(false, "too dark")')
    simulation.close()
    with pytest.raises(perilune.InputError, match="closed"):
        simulation.step()


def test_each_layer_is_an_array_and_the_report_is_a_page():
    Path("down.usda").write_text(
        """#usda 1.0
        (metersPerUnit = 1)
        def Xform "Site" {
            double perilune:site:latitude = 0
            double perilune:site:longitude = 0
            def Camera "Down" {
                double3 xformOp:translate = (0, 10, 0)
                double xformOp:rotateX = -90
                uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateX"]
            }
        }"""
    )
    simulation = perilune.Simulation("down.usda", base="sphere", epoch="2027-01-22")
    layers = ("colour", "sun", "depth")
    colour, sun, depth = (simulation.render(camera="/Site/Down", size=(32, 24), layer=layer) for layer in layers)
    assert (colour.shape, colour.dtype) == ((24, 32, 3), np.uint8) and colour.mean() > 20
    np.testing.assert_allclose(depth, 10, atol=0.01)
    np.testing.assert_allclose(sun, 1, atol=0.01)
    assert colour._repr_png_().startswith(b"\x89PNG")
    assert simulation.report("page.html").html == Path("page.html").read_text()


class Meter(perilune.Model):
    """Counts the hours of sunlight, and asks for a watt for each."""

    inputs, outputs = ["sun_visible"], ["lit_h"]
    step_s, sun_visible, lit_h = 3600.0, 0.0, 0.0

    def step(self, time_s, step_s):
        self.lit_h += self.sun_visible * step_s / 3600


def metered(clock, model=Meter, rate=100_000):
    Path("meter.usda").write_text(
        f"""#usda 1.0
        (metersPerUnit = 1)
        def Xform "Site" {{
            double perilune:site:latitude = 0
            double perilune:site:longitude = 0
            def Xform "Eye" {{
                bool perilune:probe = 1
            }}
            def Scope "Meter" {{
                token perilune:fmu:clock = "{clock}"
                double inputs:sun_visible.connect = </Site/Eye.outputs:sun_visible>
            }}
            def Scope "Heater" {{
                double perilune:load:power.connect = </Site/Meter.outputs:lit_h>
            }}
        }}"""
    )
    return perilune.Simulation("meter.usda", epoch="2027-01-20", rate=rate, models={"/Site/Meter": model})


def test_a_model_steps_on_either_clock_and_feeds_a_load():
    simulation = metered("celestial")
    for _ in range(2):
        simulation.wait_for("2d")
        assert simulation.signal("/Site/Meter.lit_h") == simulation.signal("/Site/Heater.load_w") == 48
        simulation.reset()
    simulation = metered("world", rate=2)
    simulation.wait(7200)
    assert simulation.signal("/Site/Meter.lit_h") == 2


def test_a_models_exception_reaches_the_caller():
    class Broken(Meter):
        def step(self, time_s, step_s):
            raise ZeroDivisionError("no hours")

    with pytest.raises(perilune.Fault, match="/Site/Meter.*no hours") as caught:
        metered("celestial", Broken).wait_for("2h")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_the_typed_methods_are_not_stale():
    sys.path.append(str(ROOT / "tools"))
    import python_registry

    assert python_registry.generated() == python_registry.TARGET.read_text(), "run tools/python_registry.py"
