"""Five kilometres in ten days with a power system, beside the built-in run. Any arguments are DEMs."""

import math
import sys
import tempfile
from pathlib import Path

from harness import binary, measure

RADIUS_M = 1_737_400.0
START_M = (-11_000.0, -12_000.0)  # The Connecting Ridge, in south polar stereographic.
WAY = [(0, 0, 1), (1200, -300, 3), (1200, -300, 5), (1500, -1600, 7), (300, -1900, 9), (-600, -1100, 11)]
SCENE = """#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Y"
)
def Xform "Site" {{
    double perilune:site:latitude = {latitude}
    double perilune:site:longitude = {longitude}
    string perilune:clock:epoch = "2027-01-01T00:00:00Z"
    def Xform "Rover" {{
        asset perilune:route:file = @way.csv@
        def Xform "Mast" {{
            bool perilune:probe = 1
            double perilune:panel:area = 1
            double perilune:panel:efficiency = 0.3
            token perilune:panel:tracking = "sun"
            double3 xformOp:translate = (0, 2, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }}
        def Scope "Battery" {{ double perilune:battery:capacityWh = 1500 }}
        def Scope "Avionics" {{ double perilune:load:power = 100 }}
    }}
}}
"""


def place(x_m: float, y_m: float) -> tuple[float, float]:
    """The latitude and longitude of a point of the map, given from the start."""
    x_m, y_m = START_M[0] + x_m, START_M[1] + y_m
    from_pole = 2 * math.atan(math.hypot(x_m, y_m) / (2 * RADIUS_M))
    return math.degrees(from_pole) - 90, math.degrees(math.atan2(x_m, y_m))


def main() -> None:
    print(f"the built-in run: {measure([binary(), 'run'], repeats=3)}")
    with tempfile.TemporaryDirectory() as folder:
        rows = ["{},{},2027-01-{:02}".format(*place(x_m, y_m), day) for x_m, y_m, day in WAY]
        Path(folder, "way.csv").write_text("\n".join(["latitude,longitude,time", *rows]))
        scene = Path(folder, "scene.usda")
        latitude, longitude = place(0, 0)
        scene.write_text(SCENE.format(latitude=latitude, longitude=longitude))
        run = [binary(), "run", scene, "--duration", "10d", *(f"--dem={dem}" for dem in sys.argv[1:])]
        for rate in (100_000, 1):
            print(f"the traverse at {rate}x: {measure([*run, '--rate', rate], repeats=3)}")


if __name__ == "__main__":
    main()
