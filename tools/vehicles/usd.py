"""The materials and the UsdPhysics prims that both vehicles use."""

from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike
from shapes import Model, numbers, prim, vec

# Linear colour, metallic and roughness. Under a black sky a pure metal is black, so none is.
FINISHES = {
    "Aluminium": ((0.42, 0.43, 0.45), 0.6, 0.45),
    "Black": ((0.025, 0.025, 0.028), 0.0, 0.6),
    "Cells": ((0.008, 0.013, 0.045), 0.25, 0.22),
    "Dusty": ((0.15, 0.145, 0.14), 0.3, 0.6),
    "Foil": ((0.75, 0.76, 0.78), 0.92, 0.3),
    "Glass": ((0.004, 0.006, 0.012), 0.0, 0.06),
    "Gold": ((0.9, 0.5, 0.13), 0.92, 0.3),
    "Paint": ((0.62, 0.62, 0.6), 0.0, 0.55),
    "Signal": ((0.72, 0.13, 0.02), 0.0, 0.5),
    "Silver": ((0.5, 0.51, 0.53), 0.78, 0.32),
    "Titanium": ((0.2, 0.19, 0.18), 0.6, 0.45),
}


def stage(name: str, summary: str, contents: Iterable[str], friction: float) -> str:
    looks = [finish(f"/{name}/Looks/{look}", look, *values) for look, values in FINISHES.items()]
    grip = [f"float physics:staticFriction = {friction}", f"float physics:dynamicFriction = {friction}"]
    looks.append(prim("Material", "Tread", grip, ["PhysicsMaterialAPI"]))
    body = [f'token[] semantics:labels:class = ["{name.lower()}"]', prim("Scope", "Looks", looks), *contents]
    root = prim("Xform", name, body, ["SemanticsLabelsAPI:class"], metadata=['kind = "component"'])
    header = [f'doc = "{summary} Written by tools/vehicles/build.py."', f'defaultPrim = "{name}"']
    header += ["kilogramsPerUnit = 1", "metersPerUnit = 1", 'upAxis = "Y"']
    return "#usda 1.0\n(\n" + "".join(f"    {line}\n" for line in header) + f")\n\n{root}\n"


def finish(path: str, name: str, colour: ArrayLike, metallic: float, roughness: float) -> str:
    shader = [
        'uniform token info:id = "UsdPreviewSurface"',
        f"color3f inputs:diffuseColor = {numbers(colour)}",
        f"float inputs:metallic = {metallic}",
        f"float inputs:roughness = {roughness}",
        "token outputs:surface",
    ]
    output = f"token outputs:surface.connect = <{path}/Surface.outputs:surface>"
    return prim("Material", name, [output, prim("Shader", "Surface", shader)])


def placed(at: ArrayLike, turn_deg: ArrayLike | None = None, scale: ArrayLike | None = None) -> str:
    ops = {
        op: value for op, value in {"translate": at, "rotateXYZ": turn_deg, "scale": scale}.items() if value is not None
    }
    order = ", ".join(f'"xformOp:{op}"' for op in ops)
    lines = [f"double3 xformOp:{op} = {numbers(value)}" for op, value in ops.items()]
    return "\n".join([*lines, f"uniform token[] xformOpOrder = [{order}]"])


def body(name: str, origin: ArrayLike, mass_kg: float, inertia: ArrayLike, contents: Iterable[str]) -> str:
    """A rigid body whose centre of mass is its origin."""
    mass = [f"float physics:mass = {mass_kg}", "point3f physics:centerOfMass = (0, 0, 0)"]
    mass.append(f"float3 physics:diagonalInertia = {numbers(inertia)}")
    return prim("Xform", name, [placed(origin), *mass, *contents], ["PhysicsRigidBodyAPI", "PhysicsMassAPI"])


def collider(kind: str, name: str, lines: Iterable[str], tread_of: str = "") -> str:
    binding = [f"rel material:binding:physics = </{tread_of}/Looks/Tread>"] if tread_of else []
    apis = ["PhysicsCollisionAPI", "MaterialBindingAPI"][: 1 + len(binding)]
    return prim(kind, name, ['uniform token purpose = "guide"', *lines, *binding], apis)


def box_collider(name: str, model: Model, centre: ArrayLike, size: ArrayLike) -> str:
    return collider("Cube", name, ["double size = 1", placed(vec(centre) - model.origin, scale=size)])


def cylinder(axis: str, radius: float, height: float) -> str:
    return f'uniform token axis = "{axis}"\ndouble radius = {radius}\ndouble height = {height}'


def joint(
    kind: str,
    name: str,
    ends: Mapping[str, ArrayLike],
    settings: Iterable[str],
    drive: Mapping[str, float] | None = None,
) -> str:
    """`ends` holds each body's path, and where the joint is in that body."""
    lines = []
    for side, (path, at) in enumerate(ends.items()):
        lines += [f"rel physics:body{side} = <{path}>", f"point3f physics:localPos{side} = {numbers(at)}"]
    instance = "linear" if kind == "Prismatic" else "angular"
    gains = [f"float drive:{instance}:physics:{gain} = {value}" for gain, value in (drive or {}).items()]
    apis = [f"PhysicsDriveAPI:{instance}"] if drive else []
    return prim(f"Physics{kind}Joint", name, [*lines, *settings, *gains], apis)


def limits(axis: str, low: float, high: float) -> list[str]:
    return [
        f'uniform token physics:axis = "{axis}"',
        f"float physics:lowerLimit = {low}",
        f"float physics:upperLimit = {high}",
    ]
