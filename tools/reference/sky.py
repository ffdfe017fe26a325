"""Writes CSPICE's answers about time, the sky and users' kernels to tests/reference/sky_*.csv."""

import csv
import ctypes
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import spiceypy as spice
from numpy.typing import NDArray
from spiceypy.utils.libspicehelper import libspice

ROOT = Path(__file__).resolve().parents[2]
TABLES = ROOT / "tests/reference"
KERNELS = TABLES / "kernels"
RNG = np.random.default_rng(1969)

MOON_FRAME = "MOON_ME_DE440_ME421"
# Each body's fixed frame, and the object that DE440 gives for it.
BODIES = {
    301: (MOON_FRAME, 301),
    399: ("IAU_EARTH", 399),
    10: ("IAU_SUN", 10),
    199: ("IAU_MERCURY", 199),
    299: ("IAU_VENUS", 299),
    499: ("IAU_MARS", 4),
    599: ("IAU_JUPITER", 5),
    899: ("IAU_NEPTUNE", 8),
}
# The made-up kernels cover a day from here.
START, DAY = 8.5e8, 86_400.0

Vector = NDArray[np.float64]
Row = Sequence[object]


def write(name: str, header: str, rows: Iterable[Row]) -> None:
    with (TABLES / f"sky_{name}.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def random_et() -> float:
    return round(float(RNG.uniform(-1.1e9, 1.92e9)), 3)


def epochs() -> Iterator[Row]:
    near_leaps = [
        f"{date}T23:59:{second}"
        for date in ("1971-12-31", "1972-06-30", "1998-12-31", "2016-12-31")
        for second in ("22.5", "45", "59.9996", "60", "60.5", "60.9996")
    ]
    spellings = [
        "1600-02-29T06:00:00", "1899-12-31T23:59:59.5", "1969-07-20T20:17:40", "2000-01-01T12:00:00",
        "2017-01-01T00:00:00", "2100-03-01T00:00:00", "2026 DEC 25 12:00:00 TDB", "2026 DEC 25 12:00:00 TDT",
        "2024-366T01:02:03.456", "2026-359 // 12:00", "JD 2461400.25", "JD 2440423.125 TDB", "2461400.5 JDTDT",
        "July 4, 2031 3:05 P.M. PDT", "2026-12-25 12:00:00 UTC+5:30", "Fri Dec 25 19:41:14 2026",
    ]  # fmt: skip
    anywhere = [spice.et2utc(random_et(), "ISOC", 6) for _ in range(30)]
    for text in near_leaps + spellings + anywhere:
        et = spice.str2et(text)
        yield text, et, spice.et2utc(et, "ISOC", 3) + "Z"


def motion(frame: str, position_of: int, et: float) -> list[float]:
    """Barycentric state in km, X and Z axes, and spin, all in ecliptic J2000."""
    to_fixed, spin = spice.xf2rav(spice.sxform("ECLIPJ2000", frame, et))
    return [*spice.spkgeo(position_of, et, "ECLIPJ2000", 0)[0], *to_fixed[0], *to_fixed[2], *spin]


def motions() -> Iterator[Row]:
    for body, (frame, position_of) in BODIES.items():
        for et in (random_et() for _ in range(8 if body == 301 else 2)):
            yield body, et, *motion(frame, position_of, et)


def radius_km(body: int) -> float:
    return float(spice.bodvcd(body, "RADII", 3)[1][0])


def eye_km(body: int, lat: float, lon: float, height_m: float) -> Vector:
    return np.array(spice.latrec(radius_km(body) + height_m / 1e3, np.radians(lon), np.radians(lat)))


def apparent_km(target: str, et: float, body: int, eye: Vector) -> Vector:
    frame = BODIES[body][0]
    return np.array(spice.spkcpo(target, et, frame, "OBSERVER", "LT+S", eye, str(body), frame)[0][:3])


def views() -> Iterator[Row]:
    for body in [301] * 40 + [199, 299] * 3:
        lat, lon = round(RNG.uniform(-90, 90), 3), round(RNG.uniform(-180, 360), 3)
        height_m, et = float(RNG.choice([0, 2, 1e5])), random_et()
        eye = eye_km(body, lat, lon, height_m)
        yield body, lat, lon, height_m, et, *apparent_km("SUN", et, body, eye), *apparent_km("EARTH", et, body, eye)


def margin(eye: Vector, contest: str, limb: int, et: float) -> float:
    """The angle by which a disc's far (+1) or near (-1) limb clears the smooth Moon, or the Earth."""
    discs = {"ground": (-eye, float(np.arcsin(min(1, radius_km(301) / np.linalg.norm(eye)))))}
    for name, body in (("sun", 10), ("earth", 399)):
        vector = apparent_km(name, et, 301, eye)
        discs[name] = vector, float(np.arcsin(radius_km(body) / np.linalg.norm(vector)))
    (seen, seen_radius), (cover, cover_radius) = (discs[name] for name in contest.split("/"))
    return float(spice.vsep(seen, cover)) - cover_radius + limb * seen_radius


def crossings(function: Callable[[float], float], times: Vector) -> Iterator[tuple[float, bool]]:
    """Each root between two of the times, by bisection, and whether the function rises there."""
    for (low, before), (high, after) in pairwise((et, function(et) > 0) for et in times):
        if before != after:
            while high - low > 1e-3:
                middle = (low + high) / 2
                low, high = (low, middle) if (function(middle) > 0) == after else (middle, high)
            yield round(high, 3), after


def events() -> Iterator[Row]:
    kinds = {
        ("sun/ground", 1): ("sunset", "sunrise"),
        ("sun/ground", -1): ("Sun cut", "Sun clear"),
        ("earth/ground", 1): ("Earthset", "Earthrise"),
        ("earth/ground", -1): ("Earth cut", "Earth clear"),
        ("sun/earth", 1): ("totality begins", "totality ends"),
        ("sun/earth", -1): ("eclipse begins", "eclipse ends"),
    }
    start, days = spice.str2et("2025-03-01"), 30
    for lat, lon, height_m in [(18.56, 61.81, 2.0), (-86.0, 2.0, 2.0), (10.0, 268.0, 3000.0)]:
        eye, times = eye_km(301, lat, lon, height_m), start + np.arange(days * 48 + 1) * 1800.0
        found = [
            (et, names[rises])
            for (contest, limb), names in kinds.items()
            for et, rises in crossings(partial(margin, eye, contest, limb), times)
        ]
        yield from ((lat, lon, height_m, start, days, et, kind) for et, kind in sorted(found))


def write_differences(handle: int, spk_type: int, terms: int) -> None:
    """Two made-up difference lines. SpiceyPy has no writer for types 1 and 21, so this calls the Fortran."""
    ends = [START + DAY / 2, START + DAY]
    lines = [
        [end, *-600.0 * np.arange(1, terms + 1), *RNG.uniform(-1, 1, 6) * ([9000, 1] * 3)]
        + [*RNG.uniform(-1e-9, 1e-9, 3 * terms), 4, 3, 3, 3]
        for end in ends
    ]

    def integers(*values: int) -> list[object]:
        return [ctypes.byref(ctypes.c_int(value)) for value in values]

    def doubles(*values: float) -> object:
        return (ctypes.c_double * len(values))(*values)

    counts = integers(2) if spk_type == 1 else integers(2, len(lines[0]))
    summary = [*integers(handle, -spk_type - 100, 301), b"J2000", doubles(START), doubles(ends[1]), b"lines"]
    getattr(libspice, f"spkw{spk_type:02}_")(*summary, *counts, doubles(*np.ravel(lines)), doubles(*ends), 5, 5)


def write_spk(path: Path) -> None:
    """One made-up path for each segment type and each kind of frame."""
    path.unlink(missing_ok=True)
    handle, end = spice.spkopn(str(path), "made up", 0), START + DAY
    even = np.linspace(START, end, 25)
    uneven = START + DAY * np.linspace(0, 1, 25) ** 1.2

    def orbit(times: Vector, size_km: float = 9000) -> Vector:
        return np.array([spice.conics([size_km, 0.1, 1, 2, 3, 0, START, 4902.8], et) for et in times])

    def series(count: int) -> Vector:
        return (RNG.uniform(-1, 1, (2, count, 4)) * [3000, 500, 50, 5]).ravel()

    spice.spkw02(handle, -2, 301, "J2000", START, end, "type 2", DAY / 2, 2, 3, series(3), START)
    spice.spkw03(handle, -3, 301, "J2000", START, end, "type 3", DAY / 2, 2, 3, series(6), START)
    spice.spkw05(handle, -5, 301, "J2000", START, end, "type 5", 4902.8, 25, orbit(even), even)
    spice.spkw08(handle, -8, 301, "J2000", START, end, "type 8", 7, 25, orbit(even), START, DAY / 24)
    spice.spkw09(handle, -9, 301, "J2000", START, end, "type 9", 7, 25, orbit(uneven), uneven)
    spice.spkw12(handle, -12, 301, "J2000", START, end, "type 12", 7, 25, orbit(even), START, DAY / 24)
    spice.spkw13(handle, -13, 301, "J2000", START, end, "type 13", 7, 25, orbit(uneven), uneven)
    frames = ["ECLIPJ2000", MOON_FRAME, "IAU_MOON", "BY_ANGLES", "BY_MATRIX", "BY_QUATERNION"]
    for index, frame in enumerate(frames):
        spice.spkw02(handle, -20 - index, 399, frame, START, end, frame, DAY / 2, 2, 3, series(3), START)
    spice.spkw02(handle, -30, 301, "J2000", START, end, "plan", DAY / 2, 2, 3, series(3), START)
    spice.spkw02(handle, -30, -13, "J2000", START + DAY / 2, end, "update", DAY / 2, 2, 3, series(3), START)
    spice.spkw02(handle, -31, 301, "B1950", START, end, "B1950", DAY / 2, 2, 3, series(3), START)
    spice.spkw13(handle, 401, 4, "J2000", START, end, "moon of Mars", 7, 25, orbit(even), even)
    spice.spkw08(handle, -11, 301, "J2000", START, end, "odd window", 6, 25, orbit(even), START, DAY / 24)
    spice.spkw09(handle, -10, 301, "J2000", START, end, "odd window", 6, 25, orbit(uneven), uneven)
    spice.spkw13(handle, -14, 301, "J2000", START, end, "odd window", 5, 25, orbit(uneven), uneven)
    write_differences(handle, 1, 15)
    write_differences(handle, 21, 20)
    spice.spkcls(handle)


def write_pck(path: Path) -> None:
    path.unlink(missing_ok=True)
    handle = spice.pckopn(str(path), "made up", 0)
    angles = (RNG.uniform(0.1, 1, (2, 3, 3)) * [1, 0.1, 0.01]).ravel()
    spice.pckw02(handle, 31099, "ECLIPJ2000", START, START + DAY, "spin", DAY / 2, 2, 2, angles, START)
    spice.pckcls(handle)


def states() -> Iterator[Row]:
    for target in (-2, -3, -8, -9, -10, -11, -12, -13, -14, -20, -21, -22, -23, -24, -25, -30, -31, -101, -121):
        for centre, share in ((301, 0.0), (301, 0.31), (399, 0.77), (399, 0.61), (-2, 1.0)):
            et = START + share * DAY
            yield target, centre, et, *spice.spkgeo(target, et, "ECLIPJ2000", centre)[0]


def main() -> None:
    built_in = [path for path in sorted((ROOT / "ephemeris").iterdir()) if path.suffix != ".md"]
    spice.furnsh([str(path) for path in [KERNELS / "naif0012.tls", *built_in]])
    motion_header = "body et x y z vx vy vz xx xy xz zx zy zz wx wy wz"
    write("epochs", "text et utc", epochs())
    write("motions", motion_header, motions())
    write("views", "body lat lon height_m et sun_x sun_y sun_z earth_x earth_y earth_z", views())
    write("events", "lat lon height_m start days et kind", events())

    spice.furnsh(str(KERNELS / "frames.tf"))
    write_spk(KERNELS / "paths.bsp")
    write_pck(KERNELS / "spin.bpc")
    spice.furnsh([str(KERNELS / "paths.bsp"), str(KERNELS / "spin.bpc")])
    write("user_states", "target centre et x y z vx vy vz", states())
    et, frames = START + 0.4 * DAY, {301: "MOON_ME", 401: "IAU_PHOBOS"}
    write("user_motions", motion_header, [(body, et, *motion(name, body, et)) for body, name in frames.items()])


if __name__ == "__main__":
    main()
