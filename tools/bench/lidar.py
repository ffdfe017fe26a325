"""The cost of a 28,800-ray scan on rough ground from a driving rover, beside the same rays cast one by one."""

import tempfile
from pathlib import Path

from harness import binary, measure

SCANS = 200
SCENE = """#usda 1.0
(metersPerUnit = 1
upAxis = "Y")
def Xform "Site" {
    double perilune:site:latitude = -85.6432
    double perilune:site:longitude = 67.7976
    int perilune:terrain:detailSeed = 7
    def Xform "Rover" (references = @perilune://scenes/assets/rover.usda@) {
        bool perilune:onGround = 1
        over "Chassis" {
            def Xform "Lidar" {
                int perilune:lidar:channels = 16
                double3 xformOp:translate = (0, 1.6, 0)
                uniform token[] xformOpOrder = ["xformOp:translate"]
            }
        }
    }
}
"""
SCAN = 'lidar("/Site/Rover/Chassis/Lidar");'
RAYS = """for ring in 0..16 {
    let origin = pose("/Site/Rover/Chassis/Lidar").position_m;
    for ray in 0..1800 {
        let elevation = (2.0 * ring - 15).to_radians();
        let azimuth = (0.2 * ray).to_radians();
        raycast(origin, [sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)], 100);
    }
    wait(0.02);
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scene, script = Path(folder, "site.usda"), Path(folder, "drive.rhai")
        scene.write_text(SCENE)

        def cpu_ms(first: str, each: str) -> float:
            script.write_text(f'{first} drive("/Site/Rover", 0.5, 3); for scan in 0..{SCANS} {{ wait(0.1); {each} }}')
            return 1e3 * measure([binary(), "run", scene, "--script", script], repeats=2).cpu_s

        bare, first = cpu_ms("", ""), cpu_ms(SCAN, "")
        print(f"the first scan, which samples the ground: {first - bare:.0f} CPU ms")
        print(f"each of {SCANS} more at 10 Hz: {(cpu_ms(SCAN, SCAN) - first) / SCANS:.1f} CPU ms")
        print(f"the same rays through raycast: {cpu_ms(RAYS, '') - bare:.0f} CPU ms")


if __name__ == "__main__":
    main()
