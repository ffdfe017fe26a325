"""What the benchmarks share: the release binary, and the cost of a whole process."""

import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Cost:
    """What one process used."""

    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.2f} s, {self.cpu_s:.2f} CPU s, {self.peak_mb:.0f} MB"


def binary() -> Path:
    """The binary that $PERILUNE names, or else Cargo's release build."""
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    path = Path(os.environ.get("PERILUNE", target / "release/perilune"))
    if not path.is_file():
        raise SystemExit(f"{path} is missing: run `cargo build --release --workspace`, or set PERILUNE")
    return path


def measure(command: Sequence[object], repeats: int = 1) -> Cost:
    """The cost of the quickest of so many runs. Output is dropped, and a failure is an error."""
    return min((_measure_once(command) for _ in range(repeats)), key=lambda cost: cost.wall_s)


def _measure_once(command: Sequence[object]) -> Cost:
    words = [str(word) for word in command]
    start = time.perf_counter()
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
