"""The cost of `perilune route` over 30 days and the whole of a large DEM.

With no --dem, the ground is 16 km of the south pole at 10 m, from the built-in grid and seeded roughness. The rover
has a tracking panel and 15 hours of battery, and drives at 5 cm/s.
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path

import horizons
import rasterio
from harness import ROOT, binary, measure
from rasterio.warp import transform

sys.path.append(str(ROOT / "tools"))
import polar_dem  # noqa: E402

SCENE = """#usda 1.0
(
    metersPerUnit = 1
)
def Xform "Site" {
    double perilune:site:latitude = %r
    double perilune:site:longitude = %r
    def Xform "Rover" {
        bool perilune:onGround = 1
        def Xform "Mast" {
            bool perilune:probe = 1
            double perilune:panel:area = 1
            double perilune:panel:efficiency = 0.3
            token perilune:panel:tracking = "sun"
            double3 xformOp:translate = (0, 2, 0)
            uniform token[] xformOpOrder = ["xformOp:translate"]
        }
        def Scope "Battery" {
            double perilune:battery:capacityWh = 1500
        }
        def Scope "Avionics" {
            double perilune:load:power = 100
        }
    }
}
"""


def place(dem: Path, shares: list[float]) -> tuple[float, float]:
    """The latitude and longitude so far across and down a DEM."""
    with rasterio.open(dem) as file:
        x_m, y_m = file.xy(int(shares[1] * file.height), int(shares[0] * file.width))
        (longitude,), (latitude,) = transform(file.crs, f"+proj=longlat +R={polar_dem.RADIUS_M}", [x_m], [y_m])
    return latitude, longitude


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dem", type=Path, action="append", help="the ground, and then any coarser DEMs around it")
    parser.add_argument("--start", type=float, nargs=2, default=[0.1, 0.9], help="shares across and down the DEM")
    parser.add_argument("--stop", type=float, nargs=2, default=[0.9, 0.1], help="shares across and down the DEM")
    parser.add_argument("--epoch", default="2027-10-01")
    parser.add_argument("--max-slope", default=30)
    args, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dems = args.dem or [folder / "dem.tif"]
        if not args.dem:
            horizons.write_dem(dems[0], 1600, 16_000)
        (folder / "rover.usda").write_text(SCENE % place(dems[0], args.start))
        command = [binary(), "route", folder / "rover.usda", "--vehicle", "/Site/Rover", "--epoch", args.epoch]
        command += ["--to", "{},{}".format(*place(dems[0], args.stop)), "--speed", 0.05, "--duration", "30d"]
        command += ["--max-slope", args.max_slope]
        command += [word for dem in dems for word in ("--dem", dem)]
        cost = measure([*command, "--min-charge", 0.3, "--itinerary", folder / "steps.csv", *flags])
        steps = list(csv.DictReader((folder / "steps.csv").read_text().splitlines()))
    length_m, time_s = (sum(float(step[column]) for step in steps) for column in ("distance_m", "duration_s"))
    print(f"{length_m / 1e3:.1f} km in {time_s / 86_400:.1f} days: {cost}")


if __name__ == "__main__":
    main()
