"""A lander of 1,200 kg on four sprung legs. Its engine pushes along +Y."""

import math

import numpy as np
from shapes import SIDES, Model, Vector, X, Y, Z, numbers, prim, unit, vec
from usd import body, box_collider, collider, cylinder, joint, limits, placed, stage

LOOKS = "/Lander/Looks"
HULL = vec((0, 1.7, 0))
FLOOR, DECK, ROOF, RADIUS = 1.05, 2.15, 3.3, 1.35
STRUT_DRIVE = {"stiffness": 14000, "damping": 4500}
LEGS = {"FrontRight": 45, "FrontLeft": 135, "RearLeft": 225, "RearRight": 315}


def outward(angle_deg: float) -> Vector:
    return vec((math.cos(math.radians(angle_deg)), 0, -math.sin(math.radians(angle_deg))))


def octagon(radius: float, y: float) -> list[Vector]:
    return [outward(45 * corner - 22.5) * radius + Y * y for corner in range(8)]


def descent_stage(model: Model) -> None:
    low, high = octagon(RADIUS, FLOOR), octagon(RADIUS, DECK)
    model.loft("Black", octagon(RADIUS * 0.7, FLOOR - 0.16), low)
    model.loft("Paint", octagon(RADIUS + 0.06, DECK), octagon(RADIUS + 0.06, DECK + 0.06))
    for index in range(8):
        after = (index + 1) % 8
        model.blanket("Gold", [low[index], low[after], high[after], high[index]], 0.25)
        model.tube("Aluminium", low[index], high[index], 0.022, 6)
        model.tube("Aluminium", low[index], low[after], 0.022, 6)
    bell = [(0.13, 0), (0.22, 0.1), (0.31, 0.24), (0.37, 0.38), (0.4, 0.5)]
    model.shell(("Titanium", "Black"), Y * (FLOOR - 0.1), -Y, bell)
    for out in map(outward, (0, 180)):
        middle, side = out * 1.3 + Y * 1.6, vec(np.cross(Y, out))
        angles = np.linspace(0, math.pi / 2, 5)
        dome = [(0.3 * math.sin(angle), -0.2 - 0.3 * math.cos(angle)) for angle in angles]
        model.lathe("Paint", middle, Y, dome + [(radius, -y) for radius, y in dome[::-1]], 20)
        for y in (-0.17, 0.13):
            model.lathe("Titanium", middle, Y, [(0.305, y), (0.305, y + 0.04)], 20)
        model.tube("Silver", middle + Y * 0.47, middle + Y * 0.56 + side * 0.3, 0.014, 6)
    for out in map(outward, (90, 270)):
        axes = (np.cross(Y, out), Y, out)
        model.box("Paint", out * 1.3 + Y * 1.62, (0.62, 0.6, 0.14), axes)
        model.box("Signal", out * 1.372 + Y * 1.84, (0.62, 0.06, 0.004), axes)
        for row in range(6):
            model.box("Black", out * 1.372 + Y * (1.42 + row * 0.06), (0.48, 0.022, 0.008), axes)


def upper_stage(model: Model) -> None:
    low, high = octagon(1.08, DECK + 0.06), octagon(0.82, ROOF)
    model.loft("Paint", octagon(0.88, ROOF), octagon(0.88, ROOF + 0.05))
    for index in range(8):
        corners = [low[index], low[(index + 1) % 8], high[(index + 1) % 8], high[index]]
        model.tube("Aluminium", low[index], high[index], 0.018, 6)
        if index % 2:
            model.blanket("Foil", corners, 0.25)
            continue
        along, rising = unit(corners[1] - corners[0]), unit(corners[2] + corners[3] - corners[0] - corners[1])
        normal = vec(np.cross(along, rising))
        model.add("Black", corners, [range(4)])
        model.cells(vec(np.mean(corners, axis=0)) + normal * 0.05, (along, normal, -rising), (0.72, 1.04), 0.12)
    for out in map(outward, LEGS.values()):
        model.ball("Titanium", out * 1.14 + Y * (DECK + 0.22), 0.16, 14)
        pod, side = out * 1.55 + Y * (DECK + 0.12), vec(np.cross(Y, out))
        model.box("Paint", pod, (0.15, 0.15, 0.15), (side, Y, out))
        for way in SIDES:
            model.tube("Aluminium", pod, out * 1.26 + side * way * 0.25 + Y * (DECK + 0.04), 0.014, 6)
        for aim in (Y, -Y, side, -side):
            model.lathe("Titanium", pod, aim, [(0.015, 0.07), (0.034, 0.13), (0.042, 0.19)], 8)
            model.disc("Black", pod + aim * 0.185, aim, 0.04, 8)
    top = Y * (ROOF + 0.05)
    model.lathe("Aluminium", top, Y, [(0.42, 0), (0.36, 0.14)], 24)
    model.disc("Gold", top + Y * 0.14, Y, 0.36, 24)
    model.tube("Paint", top + X * 0.58, top + X * 0.62 + Y * 0.55, 0.028)
    model.ball("Titanium", top + X * 0.62 + Y * 0.55, 0.07)
    model.dish(top + X * 0.65 + Y * 0.6, (0.8, 0.55, -0.3), 0.42)
    for z in (-0.45, 0.45):
        model.drum("Paint", top - X * 0.5 + Z * z, top - X * 0.5 + Z * z + Y * 0.16, 0.045)
        model.tube("Aluminium", top - X * 0.5 + Z * z, top - X * 0.5 + Z * z + Y * (0.8 + z / 2), 0.008, 5)


def leg(hull: Model, name: str, angle_deg: float) -> tuple[str, str]:
    """Draws the sleeve and its braces on the hull, and returns the piston's body and its joint."""
    out = outward(angle_deg)
    hip, ankle, side = out * 1.27 + Y * (DECK - 0.12), out * 2.35 + Y * 0.16, vec(np.cross(Y, out))
    up = unit(hip - ankle)
    knee = ankle + up * 0.75
    hull.ball("Aluminium", hip, 0.1)
    hull.tube("Gold", knee, hip, 0.065, 12)
    hull.drum("Titanium", knee - up * 0.04, knee + up * 0.14, 0.082)
    hull.drum("Black", knee + up * 0.7, knee + up * 0.76, 0.07)
    for way in SIDES:
        hull.tube("Aluminium", knee + up * 0.06, out * 1.24 + side * way * 0.51 + Y * FLOOR, 0.03)

    piston = Model(ankle)
    piston.tube("Silver", ankle, knee + up * 0.1, 0.042, 12)
    piston.ball("Titanium", ankle, 0.075)
    sole = ankle - Y * 0.16
    piston.shell(("Gold", "Gold"), sole, Y, [(0, 0), (0.2, 0.005), (0.3, 0.04), (0.35, 0.11)])
    piston.lathe("Aluminium", sole, Y, [(0.16, 0.01), (0.05, 0.13)], 12)
    pad = collider("Cylinder", "Pad", [cylinder("Y", 0.27, 0.1), placed((0, -0.11, 0))], "Lander")
    half_turn = unit((1 + up[1], *np.cross(Y, up)))
    frames = [f"quatf physics:localRot{end} = {numbers(half_turn, 6)}" for end in (0, 1)]
    ends = {"/Lander/Hull": ankle - HULL, f"/Lander/Leg{name}": vec((0, 0, 0))}
    strut = joint("Prismatic", f"Strut{name}", ends, [*limits("Y", 0, 0.3), *frames], STRUT_DRIVE)
    return body(f"Leg{name}", ankle, 15, (1.2, 0.8, 1.2), [*piston.usd(LOOKS), pad]), strut


def build() -> str:
    model = Model(HULL)
    descent_stage(model)
    upper_stage(model)
    legs, struts = zip(*(leg(model, name, angle) for name, angle in LEGS.items()), strict=True)
    solids = [
        collider("Cylinder", "Stage", [cylinder("Y", RADIUS, DECK - FLOOR), placed(Y * (FLOOR + DECK) / 2 - HULL)]),
        collider("Cylinder", "Nozzle", [cylinder("Y", 0.4, 0.6), placed(Y * 0.75 - HULL)]),
        box_collider("Cabin", model, Y * (DECK + ROOF) / 2, (1.5, ROOF - DECK, 1.5)),
    ]
    hull = body("Hull", HULL, 1140, (900, 800, 900), [*model.usd(LOOKS), *solids])
    summary = "A lander of 1,200 kg on four sprung legs. Its origin is on the ground, and its engine pushes along +Y."
    return stage("Lander", summary, [hull, *legs, prim("Scope", "Joints", struts)], 0.8)
