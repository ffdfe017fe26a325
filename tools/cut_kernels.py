"""Cuts the embedded kernels in ephemeris/ from NAIF's originals.

    tools/python tools/cut_kernels.py de440.bsp moon_pa_de440_200625.bpc pck00010.tpc

Chebyshev coefficients are copied bit for bit, and each excerpt is then compared with its original.
"""

import argparse
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import spiceypy as spice
from numpy.typing import NDArray

FIRST_YEAR, LAST_YEAR = 1965, 2060
NOTICE = (
    "An excerpt of {} for {} to {}, cut for Perilune.\n"
    "It is not NAIF's original: see naif.jpl.nasa.gov/pub/naif/generic_kernels."
)
# The rows of the GM table in de440.bsp's comments. GM1 to GM9 are whole planetary systems.
GM_ROWS = {f"GM{n}": n for n in range(1, 10)} | {"GMS": 10, "GMM": 301}
NOMINAL_SUN = "BODY10_RADII = ( 695700 695700 695700 )"


@dataclass
class Segment:
    """Whole type 2 records: a row holds a midpoint, a radius and three series of coefficients."""

    ids: list[int]
    name: str
    start: float
    length: float
    records: NDArray[np.float64]

    @property
    def degree(self) -> int:
        return int(self.records.shape[1] - 2) // 3 - 1


def segments(path: Path, integers: int, first: float, last: float) -> Iterator[Segment]:
    """The records of each segment that touch the span."""
    handle = spice.dafopr(str(path))
    summaries = []
    spice.dafbfs(handle)
    while spice.daffna():
        span, ids = spice.dafus(spice.dafgs(), 2, integers)
        summaries.append((span, [int(n) for n in ids], spice.dafgn()))
    for span, (*ids, kind, begin, end), name in summaries:
        if span[1] <= first or span[0] >= last:
            continue
        if kind != 2 or span[0] > first or span[1] < last:
            raise SystemExit(f"{path}: segment {ids} is not one type 2 segment over the whole span")
        start, length, size, count = spice.dafgda(handle, end - 3, end)
        low = math.floor((first - start) / length)
        high = min(int(count), math.ceil((last - start) / length))
        words = spice.dafgda(handle, begin + low * int(size), begin + high * int(size) - 1)
        yield Segment(ids, name, start + low * length, length, np.reshape(words, (high - low, -1)))
    spice.dafcls(handle)


def notice(original: Path) -> list[str]:
    return NOTICE.format(original.name, FIRST_YEAR, LAST_YEAR).splitlines()


def cut_spk(original: Path, out: Path, first: float, last: float) -> None:
    out.unlink(missing_ok=True)
    handle = spice.spkopn(str(out), "Perilune excerpt", 256)
    spice.dafac(handle, notice(original))
    for cut in segments(original, 6, first, last):
        target, centre, frame = cut.ids
        series = cut.records[:, 2:].ravel()
        spice.spkw02(handle, target, centre, spice.frmnam(frame), first, last, cut.name,
                     cut.length, len(cut.records), cut.degree, series, cut.start)  # fmt: skip
    spice.spkcls(handle)


def cut_pck(original: Path, out: Path, first: float, last: float) -> None:
    out.unlink(missing_ok=True)
    handle = spice.pckopn(str(out), "Perilune excerpt", 256)
    spice.dafac(handle, notice(original))
    for cut in segments(original, 5, first, last):
        class_id, frame = cut.ids
        series = cut.records[:, 2:].ravel()
        spice.pckw02(handle, class_id, spice.frmnam(frame), first, last, cut.name,
                     cut.length, len(cut.records), cut.degree, series, cut.start)  # fmt: skip
    spice.pckcls(handle)


def gravitational_parameters(spk: Path) -> dict[int, str]:
    """GM in km^3/s^2 by NAIF id, digit for digit as the ephemeris's comments give it."""
    handle = spice.dafopr(str(spk))
    _, lines, _ = spice.dafec(handle, 2000, 200)
    spice.dafcls(handle)
    rows = (line.split() for line in lines)
    table = {row[0]: row[3] for row in rows if len(row) == 4 and row[0] in GM_ROWS}
    values = {GM_ROWS[name]: value for name, value in table.items()}
    values[399] = values.pop(3)  # This table's GM3 is the Earth alone.
    return dict(sorted(values.items()))


def write_constants(pck: Path, spk: Path, out: Path) -> None:
    text = pck.read_text(encoding="latin-1")
    blocks = re.findall(r"^\s*\\begindata\s*$(.*?)^\s*\\begintext\s*$", text, re.MULTILINE | re.DOTALL)
    lines = [" ".join(line.split()) for block in blocks for line in block.splitlines() if line.strip()]
    lines += [f"BODY{body}_GM = ( {gm} )" for body, gm in gravitational_parameters(spk).items()]
    lines.append(NOMINAL_SUN)
    out.write_text(
        f"KPL/PCK\n\nThe radii and rotation models of {pck.name} without its comments, then the GM\n"
        f"values in the comments of {spk.name}, then the Sun's nominal radius (IAU 2015 Resolution B3).\n"
        "Cut for Perilune: it is not NAIF's original.\n\n"
        "\\begindata\n\n" + "\n".join(lines) + "\n\n\\begintext\n"
    )


def answers(spk: Path, pck: Path, epochs: NDArray[np.float64]) -> NDArray[np.float64]:
    """Every body's state and the Moon's orientation at each epoch."""
    spice.kclear()
    spice.furnsh([str(spk), str(pck)])
    bodies = [*range(1, 11), 199, 299, 301, 399]
    states = [spice.spkgeo(body, et, "J2000", 0)[0] for et in epochs for body in bodies]
    axes = [spice.tisbod("J2000", 31008, et) for et in epochs]
    return np.concatenate([np.ravel(states), np.ravel(axes)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spk", type=Path, help="de440.bsp")
    parser.add_argument("orientation", type=Path, help="moon_pa_de440_200625.bpc")
    parser.add_argument("constants", type=Path, help="pck00010.tpc")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "ephemeris")
    args = parser.parse_args()

    first, last = (spice.tparse(f"{year} JAN 1")[0] for year in (FIRST_YEAR, LAST_YEAR + 1))
    spk = args.out / f"de440_{FIRST_YEAR}_{LAST_YEAR}.bsp"
    pck = args.out / f"moon_pa_de440_{FIRST_YEAR}_{LAST_YEAR}.bpc"
    cut_spk(args.spk, spk, first, last)
    cut_pck(args.orientation, pck, first, last)
    write_constants(args.constants, args.spk, args.out / "constants.tpc")

    epochs = np.linspace(first, last, 1000)
    if not np.array_equal(answers(spk, pck, epochs), answers(args.spk, args.orientation, epochs)):
        raise SystemExit("the excerpts differ from the originals")
    print(f"the excerpts equal the originals at {len(epochs)} epochs")


if __name__ == "__main__":
    main()
