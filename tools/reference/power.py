"""Writes a made-up relay's SPK and OEMs, and CSPICE's answers about it, panels and antennas."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import spiceypy as spice
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
TABLES = ROOT / "tests/reference"
FILES = TABLES / "trajectories"
MOON_FRAME, MOON_KM, MOON_GM = "MOON_ME_DE440_ME421", 1737.4, 4902.800118
RELAY, START, HOUR = -900, "2027-03-01T00:00:00", 3600.0
# The site, and the height of what stands on it.
LATITUDE, LONGITUDE, MAST_KM = -80.0, 30.0, 0.002
# Name, geodetic latitude, longitude, height in km and elevation mask.
STATIONS = [("Goldstone", 35.426, -116.890, 1.002, 10.0), ("Canberra", -35.402, 148.981, 0.689, 10.0)]

Vector = NDArray[np.float64]
Row = Sequence[object]


def write(name: str, header: str, rows: Iterable[Row]) -> None:
    with (TABLES / f"{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def write_spk(start: float) -> None:
    """Six hours of a 200 by 600 km polar orbit."""
    elements = [MOON_KM + 200, 0.0936, np.radians(88), np.radians(10), np.radians(60), 0, start, MOON_GM]
    (FILES / "relay.bsp").unlink(missing_ok=True)
    handle = spice.spkopn(str(FILES / "relay.bsp"), "relay", 0)
    times = np.arange(start - HOUR, start + 7 * HOUR, 240.0)
    states = [spice.conics(elements, et) for et in times]
    spice.spkw13(handle, RELAY, 301, "ECLIPJ2000", start, start + 6 * HOUR, "relay", 7, len(times), states, times)
    spice.spkcls(handle)
    spice.furnsh(str(FILES / "relay.bsp"))


def reading(et: float, system: str) -> str:
    """What a clock of this time system shows."""
    if system == "UTC":
        return str(spice.et2utc(et, "ISOC", 6))
    seconds = spice.unitim(et, "TDB", {"TT": "TDT", "GPS": "TAI"}.get(system, system)) - 19 * (system == "GPS")
    return str(spice.timout(seconds, "YYYY-DOYTHR:MN:SC.###### ::TDB ::RND"))


def segment(first: float, centre: str, frame: str, system: str, method: str) -> Iterator[str]:
    times = first + np.arange(31) * 120.0
    yield from ["", "META_START", "OBJECT_NAME = RELAY", f"CENTER_NAME = {centre}", f"REF_FRAME = {frame}"]
    yield from [f"TIME_SYSTEM = {system}", f"START_TIME = {reading(times[0], system)}"]
    yield from [f"STOP_TIME = {reading(times[-1], system)}", f"INTERPOLATION = {method}"]
    yield from [f"INTERPOLATION_DEGREE = {7 if method == 'HERMITE' else 9}", "META_STOP"]
    axes = {"EME2000": "J2000", "ICRF": "J2000", "MOON_ME": MOON_FRAME}.get(frame, frame)
    for et in times:
        state = spice.spkezr(str(RELAY), et, axes, "NONE", centre.replace("-", " "))[0]
        yield " ".join([reading(et, system), *(f"{x:.7f}" for x in state[:3]), *(f"{v:.10f}" for v in state[3:])])


def write_oem(start: float) -> None:
    """The same orbit, with each hour in another centre, frame and time system."""
    hours = [
        ("MOON", "EME2000", "UTC", "HERMITE"),
        ("EARTH", "ICRF", "TDB", "LAGRANGE"),
        ("MOON", "MOON_ME", "TAI", "HERMITE"),
        ("EARTH-MOON BARYCENTER", "ECLIPJ2000", "TT", "HERMITE"),
        ("SUN", "EME2000", "GPS", "HERMITE"),
        ("MOON", "ICRF", "UTC", "LAGRANGE"),
    ]
    lines = ["CCSDS_OEM_VERS = 2.0", "COMMENT A made-up orbit, for tests", "ORIGINATOR = PERILUNE"]
    lines += [line for hour, terms in enumerate(hours) for line in segment(start + hour * HOUR, *terms)]
    (FILES / "relay.oem").write_text("\n".join(lines) + "\n")


def relay_states(start: float) -> Iterator[Row]:
    for elapsed in np.arange(777.0, 6 * HOUR, 1111.0):
        inertial, fixed = (spice.spkgeo(RELAY, start + elapsed, axes, 301)[0] for axes in ("ECLIPJ2000", MOON_FRAME))
        yield elapsed, start + elapsed, *inertial, *fixed[:3]


def eye_km() -> Vector:
    return np.array(spice.latrec(MOON_KM + MAST_KM, np.radians(LONGITUDE), np.radians(LATITUDE)))


def above_horizon(direction: Vector) -> float:
    return float(spice.vsep(direction, -eye_km()) - np.arcsin(MOON_KM / (MOON_KM + MAST_KM)))


def relay_margin(et: float) -> tuple[float, float]:
    """The angle by which the relay is in sight, and its range."""
    offset = spice.spkgps(RELAY, et, MOON_FRAME, 301)[0] - eye_km()
    return above_horizon(offset), float(np.linalg.norm(offset))


def station_margin(station: tuple[str, float, float, float, float], et: float) -> tuple[float, float]:
    _, latitude, longitude, height_km, mask = station
    dish = spice.georec(np.radians(longitude), np.radians(latitude), height_km, 6378.137, 1 / 298.257223563)
    offset = spice.spkcpt(dish, "EARTH", "IAU_EARTH", et, MOON_FRAME, "OBSERVER", "NONE", "MOON")[0][:3] - eye_km()
    up = spice.pxform("IAU_EARTH", MOON_FRAME, et) @ spice.latrec(1, np.radians(longitude), np.radians(latitude))
    above_mask = np.radians(90 - mask) - spice.vsep(-offset, up)
    return min(above_horizon(offset), float(above_mask)), float(np.linalg.norm(offset))


def edges(name: str, margin: Callable[[float], tuple[float, float]], start: float, span: float) -> Iterator[Row]:
    """Each gain and loss of contact, by bisection."""
    samples = ((et, margin(et)[0] > 0) for et in start + np.arange(0, span, 20.0))
    for (low, before), (high, after) in pairwise(samples):
        if before != after:
            for _ in range(20):
                middle = (low + high) / 2
                low, high = (low, middle) if (margin(middle)[0] > 0) == after else (middle, high)
            yield name, round(high - start, 4), int(after), round(margin(high)[1] * 1e3, 1)


def panel_energies(start: float) -> Iterator[Row]:
    """A month of 1 m² at 100%, by the minute. The tracking axis is the vertical."""
    eye, times = eye_km(), start + np.arange(0, 720 * HOUR + 1, 60.0)
    sun = np.array(
        [spice.spkcpo("SUN", et, MOON_FRAME, "OBSERVER", "LT+S", eye, "MOON", MOON_FRAME)[0] for et in times]
    )
    distance = np.linalg.norm(sun[:, :3], axis=1)
    to_sun, up = sun[:, :3] / distance[:, None], eye / np.linalg.norm(eye)
    east = np.cross([0, 0, 1], up) / np.linalg.norm(np.cross([0, 0, 1], up))
    height = np.clip([above_horizon(direction) for direction in to_sun] / np.arcsin(695_700 / distance), -1, 1)
    visible = 0.5 + (height * np.sqrt(1 - height**2) + np.arcsin(height)) / np.pi
    light = 1361 * (149_597_870.7 / distance) ** 2 * visible
    cosines = {"Level": to_sun @ up, "East": to_sun @ east, "Axis": np.sqrt(1 - (to_sun @ up) ** 2), "Sun": 1}
    for name, cosine in cosines.items():
        yield name, np.trapezoid(light * np.maximum(cosine, 0), times) / HOUR


def main() -> None:
    for kernel in [TABLES / "kernels/naif0012.tls", *sorted((ROOT / "ephemeris").glob("*.[bt]*"))]:
        spice.furnsh(str(kernel))
    start = float(spice.str2et(START))
    FILES.mkdir(exist_ok=True)
    write_spk(start)
    write_oem(start)
    write("relay_states", "elapsed et x y z vx vy vz fixed_x fixed_y fixed_z", relay_states(start))
    contacts = list(edges("Relay", relay_margin, start, 6 * HOUR))
    for station in STATIONS:
        contacts += edges(station[0], partial(station_margin, station), start, 72 * HOUR)
    write("link_edges", "target elapsed gained range_m", contacts)
    write("panel_energies", "panel energy_wh", panel_energies(start))


if __name__ == "__main__":
    main()
