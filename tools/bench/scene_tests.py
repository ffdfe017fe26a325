"""100 small scene tests in one `perilune test`, beside a process for each and Pixar only opening them."""

import sys
import tempfile
from pathlib import Path

from harness import binary, measure

COUNT = 100

SCENE = """#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Y"
)
def Xform "Site"
{{
    double perilune:site:latitude = {latitude}
    double perilune:site:longitude = {longitude}
    string perilune:clock:epoch = "2027-03-01"
    def Xform "Mast"
    {{
        bool perilune:probe = 1
        bool perilune:onGround = 1
        double3 xformOp:translate = (0, 2, 0)
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }}
}}
"""

# Each has its own site on the global grid, a camera move and a day of sky.
SCRIPT = """
zoom(5000);
wait(2);
assert_eq(camera().mode, "orbit");
set_clock_rate(100000);
wait_for("1d");
assert_near(sky("/Site/Mast").sun_distance_m, 1.482e11, 1e9);
"""

OPEN_ALL = """
import pathlib, sys
from pxr import Usd
for path in pathlib.Path(sys.argv[1]).glob("*.usda"):
    stage = Usd.Stage.Open(str(path))
    list(stage.Traverse())
"""

ONE_BY_ONE = 'for test in "$1"/*.rhai; do "$0" test "$test" || exit; done'


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for index in range(COUNT):
            scene = SCENE.format(latitude=-89 + 1.7 * index, longitude=3.5 * index)
            (Path(folder) / f"site{index}.usda").write_text(scene, encoding="utf-8")
            (Path(folder) / f"site{index}.rhai").write_text(SCRIPT, encoding="utf-8")
        cases: dict[str, list[object]] = {
            "perilune test": [binary(), "test", folder],
            "on one thread": [binary(), "test", folder, "--threads", 1],
            "a process for each test": ["sh", "-c", ONE_BY_ONE, binary(), folder],
            "usd-core, opening alone": [sys.executable, "-c", OPEN_ALL, folder],
        }
        for name, command in cases.items():
            print(f"{name:28}{measure(command, repeats=2)}")


if __name__ == "__main__":
    main()
