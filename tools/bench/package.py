"""What the installed Python package costs: its import, a control loop, a reset, and the sky beside SpiceyPy's."""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import spiceypy as spice
from harness import ROOT, binary, measure
from spiceypy import cyice

import perilune
from perilune.gym import ROVER_SCENE

ROVER, TICKS = "/Site/Rover", 3600
SITE, MAST_M, FRAME = (-89.5, -137.0), 2.0, "MOON_ME_DE440_ME421"
LARGE_BATTERY = f"{ROVER}/Chassis/Battery.perilune:battery:capacityWh"


def cpu_s(job: Callable[[], object], repeats: int = 3) -> float:
    """The CPU time of the quickest of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def bare_run_s(seconds: float) -> float:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "drive.rhai")
        script.write_text(f'drive("{ROVER}", 0.5, 1); wait({seconds});')
        return measure([binary(), "run", ROVER_SCENE, "--set", f"{LARGE_BATTERY}=1000", "--script", script], 3).cpu_s


def main() -> None:
    warnings.simplefilter("ignore", perilune.PeriluneWarning)
    importing, bare = (measure([sys.executable, "-c", text], 5).wall_s for text in ("import perilune", "pass"))
    print(f"import, with NumPy: {importing - bare:.3f} s")

    def load() -> perilune.Simulation:
        return perilune.Simulation(ROVER_SCENE, overrides={LARGE_BATTERY: 1000})

    start_s, simulation = time.process_time(), load()
    first_s = time.process_time() - start_s

    def loop() -> None:
        simulation.reset()
        for _ in range(TICKS):
            simulation.drive(ROVER, 0.5, 1)
            simulation.step()
            simulation.pose(f"{ROVER}/Chassis")

    loop_s, run_s = cpu_s(loop), bare_run_s(1 + TICKS / 60) - bare_run_s(1)
    print(f"{TICKS} ticks: {loop_s:.2f} CPU s from Python, {run_s:.2f} in a bare run: {loop_s / run_s:.2f} times")
    reset_s = cpu_s(simulation.reset, 20)
    for name, load_s in (("the first load", first_s), ("a later load", cpu_s(load, 5))):
        print(f"a reset: {1e3 * reset_s:.1f} ms; {name}: {1e3 * load_s:.0f} ms, {load_s / reset_s:.1f} times as long")

    def sky() -> perilune.Table:
        return perilune.sky(SITE, "2027-01-01", duration="18.6y", every="1h", mast_m=MAST_M)

    ours_s, table = cpu_s(sky), sky()
    spice.furnsh([str(path) for path in sorted((ROOT / "ephemeris").iterdir()) if path.suffix != ".md"])
    eye = spice.latrec(1737.4 + (table["ground_m"][0] + MAST_M) / 1e3, *np.radians(SITE[::-1]))

    def directions() -> object:
        return [
            cyice.spkcpo(body, table["et_s"], FRAME, "OBSERVER", "LT+S", eye, "MOON", FRAME)
            for body in ("sun", "earth")
        ]

    theirs_s = cpu_s(directions, 1)
    print(f"18.6 years of sky: {ours_s:.2f} CPU s; SpiceyPy's spkcpo: {theirs_s:.2f}, {theirs_s / ours_s:.1f} times")


if __name__ == "__main__":
    main()
