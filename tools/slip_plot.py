"""Drives a test rover up slopes, and plots its slip beside NASA Glenn's measurements in docs/images/slip.svg.

Run it as `tools/python tools/slip_plot.py`, with the binary that $PERILUNE names or else the one on the path.
"""

import math
import os
import subprocess
import tempfile
from pathlib import Path

# Slope in degrees and slip in percent, read from NASA Glenn's plots: a rover of 88 kg on GRC-1, and one wheel under
# 17.5 kg on GRC-3, whose slope is the angle of its pull over its load.
MEASURED = {
    "grc-1": [(0.3, 3.2), (5.2, 5.2), (10.0, 13.5), (15.0, 43.4), (20.2, 75.6), (25.1, 88.5)],
    "grc-3": [(8.1, 4.9), (13.8, 9.8), (20.1, 20.0), (23.1, 40.1), (24.4, 50.1), (29.7, 70.1), (31.3, 80.2)],
}
# The soil, the rover's mass, gravity, and a colour.
CURVES = [("grc-1", 88, 9.81, "#c2410c"), ("grc-3", 70, 9.81, "#1d4ed8"), ("lunar", 450, 1.62, "#6b7280")]
BODY = '(prepend apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI", "PhysicsMassAPI"])'
SCRIPT = """drive("/Site", 0.2, 0); wait(15);
let start = pose("/Site/Hull").position_m[2]; wait(10);
print(100 - 100 * (start - pose("/Site/Hull").position_m[2]) / 2);"""


def placed(x: float, z: float) -> str:
    return f'double3 xformOp:translate = ({x}, 0.25, {z})\nuniform token[] xformOpOrder = ["xformOp:translate"]'


def scene(soil: str, mass_kg: float, gravity_mps2: float, slope_deg: float) -> str:
    """Four wheels like VIPER's. Gravity leans in place of the ground."""
    wheels = [
        f"""def Cylinder "Wheel{index}" {BODY} {{
            uniform token axis = "X"
            double radius = 0.25
            double height = 0.2
            float physics:mass = 3
            int perilune:wheel:grousers = 24
            double perilune:wheel:grouserHeight = 0.025
            {placed(x, z)}
        }}
        def PhysicsRevoluteJoint "Axle{index}" (prepend apiSchemas = ["PhysicsDriveAPI:angular"]) {{
            rel physics:body0 = </Site/Hull>
            rel physics:body1 = </Site/Wheel{index}>
            point3f physics:localPos0 = ({x}, 0, {z})
            float drive:angular:physics:damping = 500
            float drive:angular:physics:maxForce = 200
        }}"""
        for index, (x, z) in enumerate((x, z) for x in (-0.75, 0.75) for z in (-0.75, 0.75))
    ]
    lean = math.radians(slope_deg)
    parts = [
        '#usda 1.0\n(\nmetersPerUnit = 1\n)\ndef Xform "Site" {',
        "double perilune:site:latitude = 0\ndouble perilune:site:longitude = 0",
        'string perilune:clock:epoch = "2027-01-01"',
        f'token perilune:terrain:base = "sphere"\ntoken perilune:soil = "{soil}"',
        f'def PhysicsScene "Physics" {{\nvector3f physics:gravityDirection = (0, {-math.cos(lean)}, {math.sin(lean)})',
        f"float physics:gravityMagnitude = {gravity_mps2}\n}}",
        f'def Cube "Hull" {BODY} {{\ndouble size = 0.1\nfloat physics:mass = {mass_kg - 12}\n{placed(0, 0)}\n}}',
    ]
    return "\n".join([*parts, *wheels, "}"])


def slip_percent(stage: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "slope.usda").write_text(stage)
        Path(folder, "climb.rhai").write_text(SCRIPT)
        run = [os.environ.get("PERILUNE", "perilune"), "run", "slope.usda", "--script", "climb.rhai"]
        return min(100.0, float(subprocess.check_output(run, cwd=folder, text=True).split()[0]))


def point(slope_deg: float, slip: float) -> tuple[float, float]:
    return round(56 + 15 * slope_deg, 1), round(326 - 3 * slip, 1)


def text(x: float, y: float, words: str, extra: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {extra}>{words}</text>'


def main() -> None:
    marks = ['<rect width="620" height="390" fill="white"/>', text(326, 378, "Slope, degrees")]
    marks.append(text(-176, 18, "Slip, %", 'text-anchor="middle" transform="rotate(-90)"'))
    for step in range(8):
        x, _ = point(5 * step, 0)
        marks += [f'<path d="M{x} 26V338" stroke="#e5e7eb"/>', text(x, 356, str(5 * step))]
    for step in range(6):
        _, y = point(0, 20 * step)
        marks += [f'<path d="M56 {y}H596" stroke="#e5e7eb"/>', text(48, y + 4, str(20 * step), 'text-anchor="end"')]
    for row, (soil, mass_kg, gravity_mps2, colour) in enumerate(CURVES):
        curve = [(0.0, slip_percent(scene(soil, mass_kg, gravity_mps2, 0)))]
        while curve[-1][1] < 99 and curve[-1][0] < 36:
            slope_deg = curve[-1][0] + (2 if curve[-1][1] < 25 else 1)
            curve.append((slope_deg, slip_percent(scene(soil, mass_kg, gravity_mps2, slope_deg))))
        line = " ".join("{},{}".format(*point(*each)) for each in curve)
        marks.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for slope_deg, slip in MEASURED.get(soil, []):
            marks.append('<circle cx="{}" cy="{}" r="4" fill="{}"/>'.format(*point(slope_deg, slip), colour))
            beyond = next(index for index, (_, ours) in enumerate(curve) if ours >= slip or index == len(curve) - 1)
            (low_deg, low), (high_deg, high) = curve[max(beyond, 1) - 1 : max(beyond, 1) + 1]
            ours_deg = low_deg + (high_deg - low_deg) * (slip - low) / (high - low)
            print(f"{soil}: {slip}% slip on {slope_deg} degrees measured, and on {ours_deg:.1f} here")
        where = "the Moon" if soil == "lunar" else "Earth"
        marks.append(text(66, 44 + 18 * row, f"{soil}, {mass_kg} kg on {where}", f'fill="{colour}"'))
    marks.append(text(66, 98, "Lines are Perilune; dots are measured.", 'fill="#111827"'))
    head = '<svg xmlns="http://www.w3.org/2000/svg" width="620" height="390" font-family="sans-serif" font-size="13">'
    (Path(__file__).resolve().parents[1] / "docs/images/slip.svg").write_text("\n".join([head, *marks, "</svg>\n"]))


if __name__ == "__main__":
    main()
