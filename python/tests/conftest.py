import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import perilune

ROOT = Path(__file__).resolve().parents[2]
SITE = (-86.535, 59.944)
# Cargo's own binary if $PERILUNE names it, or else the package's.
PROGRAM = [os.environ["PERILUNE"]] if "PERILUNE" in os.environ else [sys.executable, "-m", "perilune"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words):
    """What the command line prints."""
    return subprocess.run([*PROGRAM, *map(str, words)], capture_output=True, text=True, check=True).stdout


def assert_same_numbers(table, text, precision=np.float64):
    """Every numeric column of a CSV table is in `table`, bit for bit."""
    rows, compared = list(csv.DictReader(io.StringIO(text))), 0
    for name in rows[0]:
        try:
            right = np.array([float(row[name] or "nan") for row in rows])
        except ValueError:
            continue
        if np.isfinite(right).any():
            np.testing.assert_array_equal(table[name].astype(precision), right.astype(precision), name)
            compared += 1
    assert compared >= 2


@pytest.fixture(scope="session")
def crater():
    """A bowl 300 m deep at the south pole, in 48 x 48 pixels of 50 m."""
    x, y = np.meshgrid(np.arange(-1175, 1200, 50), np.arange(1175, -1200, -50))
    heights_m = -300 * np.exp(-(x**2 + y**2) / 500**2) + 0.01 * x
    return perilune.Raster(heights_m, (50, 0, -1200, 0, -50, 1200), "IAU_2015:30135")
