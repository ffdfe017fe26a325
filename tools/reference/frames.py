"""Writes CSPICE's answers about frames and text kernels, and an SPK of ill-spaced states, to tests/reference."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spiceypy as spice
from sky import DAY, KERNELS, ROOT, START, Row, write
from spiceypy.utils.exceptions import SpiceyError

STATE = [1500.0, -900.0, 700.0, 0.5, 1.25, -0.75]
# What follows the name of a variable.
VALUES = [
    *(f" = {number}" for number in "+1 1. .5 1D3 1d+3 1E 1D E3 D-3 1e+ 1.e2 .e2 pi +PI 25E-1".split()),
    *(f" = {number}" for number in "1.5+3 1e1.5 + . 2pi 1e400 1_000 0x10 inf NaN 1/2 --1 1E--2 1; x".split()),
    "=2", "=(2,3)", "\t=\t2", ", = 2", " =+2", " = 2 3 4", " = 2 3 )", " = ( 2,,3, )", " = ( 2 3 ))", " = (2);",
    " = ( 2 ) it's a remark", " = ( 2 ) ( 3 )", " = ( 2 3", " = (\n\n2\n3\n)", " = 2" + " " * 140 + "remark",
    " = (( 2 ))", " == 2", " = 2 # remark",
]  # fmt: skip
# Whole data blocks, with G for that name.
BLOCKS = [
    "A = 'open\nG = 2", "A = ( 'open\n 'x' )\nG = 2", "A = 'a''\nG = 2", "A = 'a' 'b'\nG = 2", "A = 'x = ) ('\nG = 2",
    "A = 1 )\nG = 2", "A = ( 1 ),\nG = 2", "G = 2\nA = ( 1 ) G = 3", ", G = 2", "G = 2\nG+= 3", "'A' = 1\nG = 2",
    "A+B.C/D-E = 1\nG = 2", "A = ( 1 @2020-JAN-1 @March-7-1987-3:10:39.221 )\nG = 2", "A = 'café'\nG = 2",
    "G = (\n\\begintext\nremark\n\\begindata\n2 )", "G = ( 2\n\\begintext", "G = 2\n  \\begintext  \nG = 3",
    "\\begintext\n\t\\begindata\t\nG = 2", "G = 2\n\\begintext\n\\begindata G = 4\nG = 3",
    "G = 2\n\\begintext\n\\BEGINDATA\nG = 3", "A = 1\n\\begindata\nG = 2", "", "\\begintext\nG = 2",
    "G = 2\nremark", "A = ( 1 2\nG = 3", "A B = 1", "G = 2 \\begintext",
]  # fmt: skip


def frames() -> Iterator[Row]:
    """One state taken from each frame that the kernels can orient to ecliptic J2000."""
    for frame in sorted([*spice.bltfrm(-1), *spice.kplfrm(-1)]):
        name = spice.frmnam(frame)
        try:
            state = spice.sxform(name, "ECLIPJ2000", START) @ STATE
        except SpiceyError:
            continue
        yield name, frame, *(f"{value:.12g}" for value in state)


def text_kernels() -> Iterator[Row]:
    """The Earth's GM after each kernel is loaded, or nothing if it is refused."""
    name = "BODY399_GM"
    blocks = [name + value for value in VALUES]
    blocks += [block.replace("G =", f"{name} =").replace("G+=", f"{name}+=") for block in BLOCKS]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "variant.tpc"
        for block in blocks:
            spice.kclear()
            spice.furnsh(str(ROOT / "ephemeris/constants.tpc"))
            path.write_text(f"KPL/PCK\n\\begindata\n{block}\n")
            try:
                spice.furnsh(str(path))
                gm = str(spice.gdpool(name, 0, 1)[0])
            except SpiceyError:
                gm = ""
            yield block.replace("\n", "|"), gm


def write_spk(path: Path) -> None:
    """A low orbit, rounded to the millimetre: sound, crowded, holed, too coarse, and with gaps."""
    path.unlink(missing_ok=True)
    handle, minutes = spice.spkopn(str(path), "made up", 0), START + 60.0 * np.arange(13)
    paths = {
        -1: [minutes],
        -2: [np.insert(minutes, 7, minutes[6] + 1e-3)],
        -3: [np.concatenate([minutes[:6], minutes[6:] + DAY / 4])],
        -4: [START + 3600.0 * np.arange(8)],
        -5: [minutes[:5], minutes[8:]],
        -6: [np.insert(minutes, 7, minutes[6] + 1e-3), minutes],
        # More segments than one record of the directory holds.
        -8: [START + 120.0 * index + np.arange(4) * 20.0 for index in range(20)],
    }
    for body, segments in paths.items():
        for times in segments:
            states = np.round([spice.conics([1800, 0.02, 1, 2, 3, 0, START, 4902.8], et) for et in times], 6)
            spice.spkw13(handle, body, 301, "J2000", times[0], times[-1], "orbit", 7, len(times), states, times)
    times = minutes[8:]
    states = np.array([spice.conics([1800, 0.02, 1, 2, 3, 0, START, 4902.8], et) for et in times])
    spice.spkw05(handle, -5, 301, "J2000", minutes[10], minutes[11], "type 5", 4902.8, len(times), states, times)
    spice.spkw13(handle, -7, -5, "J2000", times[0], times[-1], "about -5", 7, len(times), states, times)
    spice.spkcls(handle)


def main() -> None:
    built_in = [path for path in sorted((ROOT / "ephemeris").iterdir()) if path.suffix != ".md"]
    spice.furnsh([str(path) for path in [*built_in, KERNELS / "dynamic.tf"]])
    write("frames", "name id x y z vx vy vz", frames())
    write_spk(KERNELS / "spacing.bsp")
    write("text_kernels", "block gm", text_kernels())


if __name__ == "__main__":
    main()
