"""Times `perilune sky` over 18.6 years hourly, beside SpiceyPy finding the directions alone.

Perilune's figure is for the whole process: start-up, the terrain, both visible shares and the CSV.
SpiceyPy's is for its quickest, vectorised calls alone, with the kernels already loaded.
"""

import subprocess
import time
from collections.abc import Callable

import numpy as np
import spiceypy as spice
from harness import ROOT, binary, measure
from numpy.typing import NDArray
from spiceypy import cyice

LATITUDE, LONGITUDE, MAST_M = -89.5, -137.0, 2.0
EPOCH, YEARS = "2027-01-01T00:00:00", 18.6
FRAME, RADIUS_KM = "MOON_ME_DE440_ME421", 1737.4

Array = NDArray[np.float64]


def timed(job: Callable[[], Array]) -> tuple[Array, float]:
    start = time.process_time()
    return job(), time.process_time() - start


def arcseconds_apart(vectors: Array, azimuth_deg: Array, elevation_deg: Array) -> float:
    """The widest angle between body-fixed vectors and the same directions in the site's horizon."""
    up = np.array(spice.latrec(1, np.radians(LONGITUDE), np.radians(LATITUDE)))
    east = np.array(spice.ucrss([0, 0, 1], up))
    azimuth, elevation = np.radians(azimuth_deg), np.radians(elevation_deg)
    level = np.outer(np.sin(azimuth), east) + np.outer(np.cos(azimuth), np.cross(up, east))
    ours = level * np.cos(elevation)[:, None] + np.outer(np.sin(elevation), up)
    theirs = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return float(np.degrees(np.linalg.norm(ours - theirs, axis=1).max()) * 3600)


def main() -> None:
    command = [str(binary()), "sky", "--site", f"{LATITUDE},{LONGITUDE}", "--mast", str(MAST_M)]
    command += ["--epoch", EPOCH, "--duration", f"{YEARS}y", "--every", "1h"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    names = lines[0].split(",")
    table = dict(zip(names[1:], np.loadtxt(lines[1:], delimiter=",", usecols=range(1, len(names))).T, strict=True))

    spice.furnsh([str(path) for path in sorted((ROOT / "ephemeris").iterdir()) if path.suffix != ".md"])
    radius_km = RADIUS_KM + (table["ground_m"][0] + MAST_M) / 1e3
    eye = spice.latrec(radius_km, np.radians(LONGITUDE), np.radians(LATITUDE))
    times, bodies = np.ascontiguousarray(table["et_s"]), ("sun", "earth")

    def from_the_site() -> Array:
        return np.array(
            [cyice.spkcpo(body, times, FRAME, "OBSERVER", "LT+S", eye, "MOON", FRAME)[0] for body in bodies]
        )

    def from_the_centre() -> Array:
        return np.array([cyice.spkpos(body, times, FRAME, "LT+S", "MOON")[0] - eye for body in bodies])

    ours_s = measure([*command, "--threads", 1], 5).cpu_s
    print(f"{len(times)} rows, in CPU seconds on one thread")
    print(f"{ours_s:6.2f}  perilune sky")
    print(f"{measure([*command, '--windows', '--threads', 1], 3).cpu_s:6.2f}  perilune sky --windows")
    for name, job in (("spkcpo, from the site", from_the_site), ("spkpos, from the centre", from_the_centre)):
        vectors, cpu_s = timed(job)
        apart = max(
            arcseconds_apart(found[:, :3], table[f"{body}_az_deg"], table[f"{body}_el_deg"])
            for body, found in zip(bodies, vectors, strict=True)
        )
        print(f"{cpu_s:6.2f}  SpiceyPy {name}: {cpu_s / ours_s:.1f} times as long, and {apart:.1e} arcsec away")


if __name__ == "__main__":
    main()
