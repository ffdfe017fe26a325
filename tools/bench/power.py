"""A month with a panel, a battery and an antenna, beside SpiceyPy finding only their directions."""

import time

import numpy as np
import spiceypy as spice
from harness import ROOT, binary, measure

MOON_FRAME, MONTH_S, NODE_S = "MOON_ME_DE440_ME421", 30 * 86_400.0, 300.0


def spiceypy_cpu_s() -> float:
    """The Sun and the station at each of Perilune's nodes, with no terrain and no integration."""
    spice.furnsh([str(kernel) for kernel in sorted((ROOT / "ephemeris").glob("*.[bt]*"))])
    eye = spice.latrec(1742.328, np.radians(2.0625), np.radians(-85.9375))
    dish = spice.georec(np.radians(-116.89), np.radians(35.43), 0, 6378.137, 1 / 298.257223563)
    start = time.process_time()
    for et in 857_131_269.185 + np.arange(0, MONTH_S + 1, NODE_S):
        spice.spkcpo("SUN", et, MOON_FRAME, "OBSERVER", "LT+S", eye, "MOON", MOON_FRAME)
        spice.spkcpt(dish, "EARTH", "IAU_EARTH", et, MOON_FRAME, "OBSERVER", "NONE", "MOON")
    return time.process_time() - start


def main() -> None:
    run = [binary(), "run", ROOT / "tests/scenes/power/outpost.usda"]
    for duration, rate in [("30d", 100_000), ("30d", 1), ("1y", 100_000)]:
        print(f"Perilune, {duration} at {rate}x: {measure([*run, '--duration', duration, '--rate', rate], repeats=3)}")
    print(f"SpiceyPy, the directions alone for 30d: {spiceypy_cpu_s():.2f} CPU s")


if __name__ == "__main__":
    main()
