"""A six-wheel rocker-bogie rover of 180 kg, with four steered wheels. It faces -Z."""

import math
from collections.abc import Mapping

from numpy.typing import ArrayLike
from shapes import SIDES, Model, X, Y, Z, prim, unit, vec
from usd import body, box_collider, collider, cylinder, joint, limits, placed, stage

LOOKS = "/Rover/Looks"
RADIUS, WIDTH, TRACK, BASE = 0.25, 0.2, 0.8, 0.85
CHASSIS, DIFFERENTIAL = vec((0, 0.8, 0)), vec((0, 0.9, 0.78))
KINGPIN_Y, LINK_X = 0.6, 0.58
WHEEL_DRIVE = {"damping": 200, "maxForce": 45}
STEERING_DRIVE = {"stiffness": 30, "damping": 8, "maxForce": 60}
PANEL_LEAN_DEG = 12


def wheel() -> str:
    """A thin drum with chevron grousers on sprung spokes, about X."""
    model, skin = Model(), RADIUS - 0.012
    crown = [(skin - 0.016, -WIDTH / 2), (skin - 0.003, -WIDTH / 4), (skin, 0)]
    crown += [(radius, -x) for radius, x in crown[1::-1]]
    model.lathe("Dusty", (0, 0, 0), X, crown, 32)
    model.lathe("Titanium", (0, 0, 0), X, [(radius - 0.004, x) for radius, x in crown[::-1]], 32)

    def at(angle: float, radius: float, x: float) -> ArrayLike:
        return x, radius * math.cos(angle), radius * math.sin(angle)

    for side in SIDES:
        rim = [(skin - 0.014, WIDTH / 2), (skin - 0.026, WIDTH / 2 + 0.003), (skin - 0.034, WIDTH / 2 - 0.004)]
        model.lathe("Aluminium", (0, 0, 0), X * side, rim, 32)
        for angle in (math.tau * index / 20 for index in range(20)):
            ends = [(angle, RADIUS, 0.0), (angle + 0.17, RADIUS - 0.012, side * WIDTH / 2)][::side]
            section = [(-0.014, -0.018), (-0.008, 0), (0.008, 0), (0.014, -0.018)]
            model.loft("Titanium", *([at(a + turn, r + drop, x) for turn, drop in section] for a, r, x in ends))
        for angle in (math.tau * (index + side / 4) / 6 for index in range(6)):
            bend = at(angle + 0.3 * side, 0.15, side * 0.085)
            model.tube("Silver", at(angle, 0.04, side * 0.05), bend, 0.007, 5)
            model.tube("Silver", bend, at(angle + 0.25 * side, skin - 0.01, side * 0.06), 0.007, 5)
        model.drum("Gold", X * side * 0.06, X * side * 0.075, 0.036)
    model.drum("Black", X * -0.06, X * 0.06, 0.056)
    tyre = collider("Cylinder", "Tyre", [cylinder("X", RADIUS, WIDTH)], "Rover")
    return prim("class", "_Wheel", [*model.usd(LOOKS), tyre])


def hull(model: Model) -> None:
    plan = [
        (0.5, 0.56),
        (0.5, -0.56),
        (0.36, -0.72),
        (-0.36, -0.72),
        (-0.5, -0.56),
        (-0.5, 0.56),
        (-0.36, 0.72),
        (0.36, 0.72),
    ]
    low, high = ([vec((x, y, z)) for x, z in plan] for y in (0.56, 0.9))
    model.loft("Black", [point * (0.85, 0.86, 0.88) for point in low], low)
    for index in range(8):
        after = (index + 1) % 8
        model.blanket("Gold", [low[index], low[after], high[after], high[index]], 0.15)
        model.tube("Aluminium", low[index], high[index], 0.012, 6)
        model.tube("Aluminium", low[index], low[after], 0.01, 6)
    model.loft("Paint", [point * (1.04, 1, 1.03) for point in high], [point * (1.04, 1.03, 1.03) for point in high])

    corners = ((1, 1), (1, -1), (-1, -1), (-1, 1))
    foot = [vec((0.44 * x, 0.927, 0.08 + 0.55 * z)) for x, z in corners]
    roof = [vec((0.335 * x, 1.41, 0.08 + 0.52 * z)) for x, z in corners]
    model.loft("Paint", foot, roof)
    model.blanket("Foil", [foot[1], foot[2], roof[2], roof[1]], 0.15)
    for row in range(7):
        model.box("Black", (0, 1.08 + row * 0.042, 0.622 - row * 0.0026), (0.52, 0.014, 0.012))
    model.box("Signal", (0, 0.99, 0.627), (0.8, 0.035, 0.006))
    for side in SIDES:
        model.drum("Titanium", (side * 0.5, 0.7, 0), (side * 0.55, 0.7, 0), 0.075)
        for z in (-0.74, 0.74):
            model.box("Paint", (side * 0.2, 0.8, z), (0.09, 0.07, 0.07))
            model.drum("Black", (side * 0.2, 0.8, z), (side * 0.2, 0.79, z * 1.07), 0.024)
            model.disc("Glass", (side * 0.2, 0.79, z * 1.072), (0, -0.2, z), 0.019, 10)
    # A drill, stowed upright across the bow.
    model.box("Titanium", (-0.31, 0.98, -0.79), (0.07, 0.8, 0.04))
    model.box("Paint", (-0.31, 1.26, -0.85), (0.11, 0.17, 0.1))
    model.drum("Signal", (-0.31, 1.13, -0.85), (-0.31, 1.175, -0.85), 0.036)
    flutes = [(0.012 + 0.011 * (step % 2), step * 0.022) for step in range(28)]
    model.lathe("Silver", (-0.31, 0.53, -0.85), Y, flutes, 6)
    model.box("Aluminium", (-0.31, 0.6, -0.82), (0.1, 0.03, 0.12))
    model.box("Paint", (0, 0.68, -0.76), (0.22, 0.14, 0.09))
    model.disc("Glass", (0, 0.68, -0.807), -Z, 0.045)
    model.drum("Paint", (-0.36, 0.927, 0.68), (-0.36, 1.02, 0.68), 0.022, 8)
    model.tube("Aluminium", (-0.36, 1.0, 0.68), (-0.36, 1.85, 0.68), 0.005, 5)
    model.ball("Signal", (-0.36, 1.85, 0.68), 0.013, 6)


def mast() -> str:
    foot, top = vec((0.1, 0.927, -0.63)), vec((0.1, 1.9, -0.63))
    pole, head = Model(foot), Model()
    pole.drum("Titanium", foot, foot + Y * 0.1, 0.062)
    pole.tube("Paint", foot, top - Y * 0.12, 0.034, 12)
    pole.tube("Black", foot + X * 0.044, top - Y * 0.16 + X * 0.044, 0.007, 5)
    for height in (0.3, 0.55):
        pole.drum("Aluminium", foot + Y * height, foot + Y * (height + 0.02), 0.05)
    pole.drum("Gold", top - Y * 0.17, top - Y * 0.08, 0.052)
    head.drum("Titanium", (-0.07, -0.075, 0), (0.07, -0.075, 0), 0.036)
    head.box("Paint", (0, 0, 0), (0.4, 0.11, 0.15))
    head.box("Paint", (0, 0.06, -0.025), (0.43, 0.008, 0.21))
    head.box("Black", (0, 0, -0.076), (0.37, 0.085, 0.004))
    for x, radius in ((-0.135, 0.034), (0.135, 0.034), (-0.035, 0.02), (0.035, 0.02)):
        head.drum("Aluminium", (x, 0, -0.07), (x, 0, -0.11), radius)
        head.disc("Glass", (x, 0, -0.112), -Z, radius * 0.8, 12)
    return prim(
        "Xform",
        "Mast",
        [placed(foot - CHASSIS), *pole.usd(LOOKS), prim("Xform", "Head", [placed(top - foot), *head.usd(LOOKS)])],
    )


def antenna() -> str:
    hub, model = vec((0.3, 1.62, 0.74)), Model()
    model.tube("Paint", (0, -0.7, -0.05), (0, -0.07, -0.05), 0.018)
    model.drum("Titanium", (-0.04, -0.05, -0.05), (0.04, -0.05, -0.05), 0.038)
    model.dish((0, -0.02, -0.02), (0.25, 0.45, 1), 0.22)
    return prim("Xform", "Antenna", [placed(hub - CHASSIS), *model.usd(LOOKS)])


def panel(name: str, centre: ArrayLike, roll_deg: float, size: tuple[float, float]) -> str:
    """Its +Y is its normal."""
    model = Model()
    model.cells((0, 0, 0), (X, Y, Z), size, 0.1)
    return prim("Xform", name, [placed(vec(centre) - CHASSIS, (0, 0, roll_deg)), *model.usd(LOOKS)])


def chassis() -> str:
    model = Model(CHASSIS)
    hull(model)
    roll = 90 - PANEL_LEAN_DEG
    parts = [
        box_collider("Belly", model, (0, 0.705, 0), (1.0, 0.44, 1.44)),
        box_collider("Bay", model, (0, 1.165, 0.08), (0.67, 0.48, 1.04)),
        panel("DeckPanel", (0, 1.436, 0.08), 0, (0.8, 1.25)),
        panel("LeftPanel", (-0.42, 1.17, 0.08), roll, (0.44, 1.136)),
        panel("RightPanel", (0.42, 1.17, 0.08), -roll, (0.44, 1.136)),
        prim("Xform", "Battery", [placed((0, -0.1, 0))]),
    ]
    return body("Chassis", CHASSIS, 132, (32, 34, 20), [*model.usd(LOOKS), *parts, mast(), antenna()])


def limb(model: Model, *points: ArrayLike) -> None:
    """A black tube with a metal fitting at each bend."""
    for start, end in zip(map(vec, points), map(vec, points[1:]), strict=False):
        along = unit(end - start)
        model.tube("Black", start, end, 0.026, 10)
        model.drum("Aluminium", start, start + along * 0.07, 0.032, 10)
        model.drum("Aluminium", end - along * 0.07, end, 0.032, 10)
    for bend in points[1:-1]:
        model.ball("Aluminium", bend, 0.036, 8)


def pivot(model: Model, at: ArrayLike, axis: ArrayLike, radius: float) -> None:
    model.drum("Paint", vec(at) - vec(axis) * 0.045, vec(at) + vec(axis) * 0.045, radius, 14)
    model.drum("Gold", vec(at) - vec(axis) * 0.058, vec(at) + vec(axis) * 0.058, radius * 0.62)


class Suspension:
    """The bodies and joints of the running gear."""

    def __init__(self) -> None:
        self.origins = {"Chassis": CHASSIS}
        self.bodies: list[str] = []
        self.joints: list[str] = []

    def hinge(
        self, name: str, parent: str, at: ArrayLike, settings: list[str], drive: Mapping[str, float] | None = None
    ) -> Model:
        self.origins[name] = vec(at)
        ends = {f"/Rover/{parent}": vec(at) - self.origins[parent], f"/Rover/{name}": vec((0, 0, 0))}
        self.joints.append(joint("Revolute", name, ends, settings, drive))
        return Model(at)

    def add(self, name: str, model: Model, mass_kg: float, inertia: ArrayLike) -> None:
        self.bodies.append(body(name, model.origin, mass_kg, inertia, model.usd(LOOKS)))

    def wheel(self, name: str, parent: str, hub: ArrayLike) -> None:
        self.hinge(name, parent, hub, ['uniform token physics:axis = "X"'], WHEEL_DRIVE)
        drawn = prim("Xform", "Wheel", [], metadata=["instanceable = true", "prepend references = </Rover/_Wheel>"])
        self.bodies.append(body(name, hub, 4, (0.18, 0.11, 0.11), [drawn]))

    def corner(self, name: str, parent: str, side: int, z: float) -> None:
        top, hub = vec((side * TRACK, KINGPIN_Y, z)), vec((side * TRACK, RADIUS, z))
        fork = self.hinge(f"Steering{name}", parent, top, limits("Y", -60, 60), STEERING_DRIVE)
        inboard = X * -side * 0.145
        limb(fork, top - Y * 0.055, top - Y * 0.07 + inboard * 0.75, hub + inboard + Y * 0.17, hub + inboard)
        fork.drum("Titanium", top - Y * 0.085, top - Y * 0.04, 0.045)
        fork.drum("Gold", hub + inboard * 1.25, hub + inboard * 0.4, 0.046)
        self.add(f"Steering{name}", fork, 2, (0.06, 0.03, 0.06))
        self.wheel(f"Wheel{name}", f"Steering{name}", hub)

    def side(self, side: int, name: str) -> None:
        shoulder, knee = vec((side * 0.6, 0.7, 0)), vec((side * 0.62, 0.55, BASE / 2))
        front, rear = (vec((side * TRACK, KINGPIN_Y + 0.01, z)) for z in (-BASE, BASE))
        rocker = self.hinge(f"Rocker{name}", "Chassis", shoulder, limits("X", -25, 25))
        limb(rocker, knee, shoulder, (side * 0.63, 0.72, -0.45), front)
        pivot(rocker, shoulder, X, 0.068)
        pivot(rocker, front, Y, 0.052)
        crank = vec((side * LINK_X, DIFFERENTIAL[1], 0))
        rocker.box("Aluminium", (crank + shoulder) / 2, (0.02, 0.22, 0.04))
        self.add(f"Rocker{name}", rocker, 4, (0.5, 0.5, 0.05))

        bogie, hub = (
            self.hinge(f"Bogie{name}", f"Rocker{name}", knee, limits("X", -35, 35)),
            vec((side * TRACK, RADIUS, 0)),
        )
        limb(bogie, (side * 0.645, RADIUS, 0), (side * 0.635, 0.47, 0.14), knee, (side * 0.68, 0.63, 0.66), rear)
        pivot(bogie, knee, X, 0.056)
        pivot(bogie, rear, Y, 0.052)
        bogie.drum("Gold", hub - X * side * 0.19, hub - X * side * 0.06, 0.046)
        self.add(f"Bogie{name}", bogie, 3, (0.25, 0.25, 0.05))

        self.corner(f"Front{name}", f"Rocker{name}", side, -BASE)
        self.wheel(f"WheelMiddle{name}", f"Bogie{name}", hub)
        self.corner(f"Rear{name}", f"Bogie{name}", side, BASE)
        ends = {f"/Rover/Rocker{name}": crank - shoulder, "/Rover/Differential": X * side * LINK_X}
        length = [f"float physics:{bound}Distance = {DIFFERENTIAL[2]}" for bound in ("min", "max")]
        self.joints.append(joint("Distance", f"Link{name}", ends, length))

    def differential(self) -> None:
        """A bar that the rockers pull from each end, so that the chassis takes their mean pitch."""
        bar = self.hinge("Differential", "Chassis", DIFFERENTIAL, ['uniform token physics:axis = "Y"'])
        pivot(bar, DIFFERENTIAL, Y * 0.6, 0.05)
        for end in (DIFFERENTIAL + X * side * LINK_X for side in SIDES):
            bar.tube("Black", DIFFERENTIAL, end, 0.018)
            bar.ball("Aluminium", end, 0.026, 8)
            bar.tube("Titanium", end, end * (1, 1, 0), 0.01, 6)
        self.add("Differential", bar, 2, (0.02, 0.25, 0.25))


def build() -> str:
    gear = Suspension()
    gear.differential()
    gear.side(-1, "Left")
    gear.side(1, "Right")
    summary = "A six-wheel rocker-bogie rover of 180 kg. Its origin is on the ground, and it faces -Z."
    return stage("Rover", summary, [wheel(), chassis(), *gear.bodies, prim("Scope", "Joints", gear.joints)], 0.9)
