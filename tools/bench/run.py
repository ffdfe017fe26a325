"""The built-in 30-day run as a whole process, beside SpiceyPy finding only its directions."""

import sys
import tempfile
from pathlib import Path

from harness import ROOT, binary, measure

# The same three probes and hourly rows, with no terrain and no events.
PEER = """
import sys, spiceypy as spice
for kernel in sys.argv[1:]:
    spice.furnsh(kernel)
start, frame = spice.str2et("2027-03-01"), "MOON_ME_DE440_ME421"
for probe in ([123.4, 4.4, -1737.9], [131.3, 4.7, -1735.0], [109.3, 3.9, -1736.0]):
    for hour in range(721):
        for body in ("SUN", "EARTH"):
            spice.spkcpo(body, start + 3600 * hour, frame, "OBSERVER", "LT+S", probe, "MOON", frame)
"""


def main() -> None:
    embedded = [path for path in (ROOT / "ephemeris").iterdir() if path.suffix != ".md"]
    kernels = [*embedded, ROOT / "tests/reference/kernels/naif0012.tls"]
    with tempfile.TemporaryDirectory() as folder:
        table = ["--every", "1h", "--telemetry", Path(folder) / "rows.csv"]
        cases: dict[str, list[object]] = {
            "perilune run": [binary(), "run"],
            "with hourly telemetry": [binary(), "run", *table],
            "at rate 1": [binary(), "run", "--rate", 1, *table],
            "ten times as long": [binary(), "run", "--duration", "300d", *table],
            "SpiceyPy, directions alone": [sys.executable, "-c", PEER, *kernels],
        }
        for name, command in cases.items():
            print(f"{name:28}{measure(command, repeats=5)}")


if __name__ == "__main__":
    main()
