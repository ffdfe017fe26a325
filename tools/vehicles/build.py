"""Writes the rover and the lander into scenes/assets. Run it as `tools/python tools/vehicles/build.py`."""

from pathlib import Path

import lander
import rover

ASSETS = Path(__file__).resolve().parents[2] / "scenes" / "assets"

if __name__ == "__main__":
    (ASSETS / "rover.usda").write_text(rover.build())
    (ASSETS / "lander.usda").write_text(lander.build())
