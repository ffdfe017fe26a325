"""Regenerates tests/reference/usd_physics with Pixar's UsdPhysics parser and ComputeMassProperties.

Each stage has a table beside it, in the site frame and SI units. With `--folder` and `--count` it writes so many
fresh stages elsewhere, which the test reads when PERILUNE_PHYSICS_STAGES names that folder.
"""

import argparse
import json
import math
import random
import shutil
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from physics_stages import write_stage
from pxr import Gf, Usd, UsdGeom, UsdPhysics

OUT = Path(__file__).resolve().parents[2] / "tests/reference/usd_physics"
Array = NDArray[np.float64]
Row = dict[str, Any]
# A solid's volume, and the integrals over it of x and of x x^T.
Moments = tuple[float, Array, Array]


def own_moments(prim: Usd.Prim) -> Moments:
    """A shape's moments in its own axes, from the textbook formulas."""
    kind = prim.GetTypeName()
    if kind == "Mesh":
        corners = np.array(prim.GetAttribute("points").Get(), dtype=float)
        volume, total = abs(np.linalg.det(corners[1:] - corners[0])) / 6, corners.sum(axis=0)
        return volume, volume * total / 4, volume * (corners.T @ corners + np.outer(total, total)) / 20
    if kind == "Cube":
        size = prim.GetAttribute("size").Get()
        return size**3, np.zeros(3), np.eye(3) * size**5 / 12
    radius = prim.GetAttribute("radius").Get()
    height = 0 if kind == "Sphere" else prim.GetAttribute("height").Get()
    axis = np.eye(3)[0 if kind == "Sphere" else "XYZ".index(prim.GetAttribute("axis").Get())]
    rod, ball, offset = math.pi * radius**2 * height, 4 / 3 * math.pi * radius**3, 0.0
    volume, across, along = rod, rod * radius**2 / 4, rod * height**2 / 12
    if kind == "Cone":
        volume, offset = rod / 3, -height / 4
        across, along = volume * 3 * radius**2 / 20, volume * height**2 / 10
    elif kind != "Cylinder":
        volume, across = rod + ball, across + ball * radius**2 / 5
        along += ball * (radius**2 / 5 + 3 * radius * height / 8 + height**2 / 4)
    return volume, volume * offset * axis, across * np.eye(3) + (along - across) * np.outer(axis, axis)


def matrix(rotation: Gf.Quatf | Gf.Quatd) -> Array:
    """A rotation that acts on column vectors."""
    return np.array(Gf.Matrix3d(Gf.Quatd(rotation).GetNormalized())).T


def world(prim: Usd.Prim) -> Gf.Matrix4d:
    return UsdGeom.XformCache().GetLocalToWorldTransform(prim)


def rigid_frame(prim: Usd.Prim) -> tuple[Array, Array]:
    """The rotation and the origin that Pixar's physics gives a prim."""
    transform = Gf.Transform(world(prim))
    return matrix(transform.GetRotation().GetQuat()), np.array(transform.GetTranslation())


def mass_information(prim: Usd.Prim, body: Usd.Prim, shapes: dict[str, Any]) -> object:
    """What ComputeMassProperties asks of its caller: a collider's moments at unit density, and its pose."""
    (turn, origin), volume, first, second = rigid_frame(prim), 0.0, np.zeros(3), np.zeros((3, 3))
    for piece in [prim] if prim.IsA(UsdGeom.Gprim) else prim.GetChildren():
        affine, (size, centre, spread) = np.array(world(piece)).T, own_moments(piece)
        linear, shift = turn.T @ affine[:3, :3], turn.T @ (affine[:3, 3] - origin)
        scale, centre = abs(np.linalg.det(linear)), linear @ centre
        cross = np.outer(centre, shift) + np.outer(shift, centre) + size * np.outer(shift, shift)
        volume, first = volume + scale * size, first + scale * (centre + size * shift)
        second = second + scale * (linear @ spread @ linear.T + cross)
    second = second - np.outer(first, first) / volume
    information = UsdPhysics.RigidBodyAPI.MassInformation()
    information.volume, information.centerOfMass = volume, Gf.Vec3f(*(first / volume))
    information.inertia = Gf.Matrix3f(*(np.trace(second) * np.eye(3) - second).ravel())
    if shape := shapes.get(str(prim.GetPath())):
        information.localPos, information.localRot = shape.localPos, shape.localRot
    else:
        body_turn, body_origin = rigid_frame(body)
        information.localPos = Gf.Vec3f(*(body_turn.T @ (origin - body_origin)))
        information.localRot = Gf.Quatf(Gf.Matrix3d(*(turn.T @ body_turn).ravel()).ExtractRotation().GetQuat())
    return information


class Table:
    """Pixar's reading of one stage."""

    def __init__(self, path: Path) -> None:
        self.stage = Usd.Stage.Open(str(path))
        self.metres = UsdGeom.GetStageMetersPerUnit(self.stage)
        self.kilograms = UsdPhysics.GetStageKilogramsPerUnit(self.stage)
        is_z_up = UsdGeom.GetStageUpAxis(self.stage) == "Z"
        self.to_site = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]) if is_z_up else np.eye(3)
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            self.parsed = UsdPhysics.LoadUsdPhysicsFromRange(self.stage, ["/"])
        self.shapes, self.materials = self.of_kind("Shape"), self.of_kind("Material")
        self.bodies = {path: body for path, body in self.of_kind("RigidBody").items() if body.rigidBodyEnabled}

    def of_kind(self, suffix: str) -> dict[str, Any]:
        kinds = [found for kind, found in self.parsed.items() if str(kind).endswith(suffix)]
        return dict(sorted((str(path), item) for found in kinds for path, item in zip(*found, strict=True)))

    def body(self, path: str) -> Row:
        prim = self.stage.GetPrimAtPath(path)
        body = UsdPhysics.RigidBodyAPI(prim)
        mass, moments, centre, axes = body.ComputeMassProperties(lambda it: mass_information(it, prim, self.shapes))
        turn, origin = matrix(self.bodies[path].rotation), np.array(self.bodies[path].position)
        # Pixar leaves the axes unset where it had no need to look at the colliders.
        authored = {attribute.GetBaseName() for attribute in prim.GetAuthoredAttributes()}
        is_unset = authored >= {"mass", "centerOfMass", "diagonalInertia"} and "principalAxes" not in authored
        principal = self.to_site @ turn @ (np.eye(3) if is_unset else matrix(axes))
        return {
            "body": path,
            "mass_kg": mass * self.kilograms,
            "centre_m": self.to_site @ (origin + turn @ np.array(centre)) * self.metres,
            "inertia_kg_m2": principal @ np.diag(moments) @ principal.T * self.kilograms * self.metres**2,
        }

    def collider(self, path: str) -> Row:
        shape = self.shapes[path]
        name = next((str(material) for material in shape.materials if material), None)
        row: Row = {"collider": path, "owner": str(shape.rigidBody) or None, "material": name}
        if name:
            material = self.materials[name]
            row["surface"] = [material.staticFriction, material.dynamicFriction, material.restitution]
        return row

    def joint(self, path: str, joint: UsdPhysics.JointDesc) -> Row:
        row: Row = {"joint": path, "owners": [], "anchors_m": [], "axes": []}
        for side in "01":
            body = str(getattr(joint, f"body{side}"))
            turn, origin = rigid_frame(self.stage.GetPrimAtPath(body)) if body else (np.eye(3), np.zeros(3))
            position, rotation = (getattr(joint, f"localPose{side}{part}") for part in ["Position", "Orientation"])
            row["owners"].append(body if body in self.bodies else None)
            row["anchors_m"].append(self.to_site @ (origin + turn @ np.array(position)) * self.metres)
            row["axes"].append((self.to_site @ turn @ matrix(rotation) @ self.to_site.T).T)
        if hasattr(joint, "drive"):
            is_hinge, limit, drive = isinstance(joint, UsdPhysics.RevoluteJointDesc), joint.limit, joint.drive
            travel, effort = (1, self.metres**2) if is_hinge else (self.metres, self.metres)
            row["direction"] = row["axes"][0].T @ self.to_site[:, "XYZ".index(str(joint.axis)[-1])]
            row["limits"] = [limit.lower * travel, limit.upper * travel] if limit.enabled else None
            gains = np.array([drive.stiffness / travel, drive.damping / travel, drive.forceLimit]) * effort
            targets = [drive.targetPosition * travel, drive.targetVelocity * travel]
            row["drive"] = [*(gains * self.kilograms), *targets] if drive.enabled else None
        return row

    def rows(self) -> list[Row]:
        return [
            *(self.body(path) for path, body in self.bodies.items() if not body.kinematicBody),
            *({"kinematic": path} for path, body in self.bodies.items() if body.kinematicBody),
            *(self.collider(path) for path, shape in self.shapes.items() if shape.collisionEnabled),
            *(self.joint(path, joint) for path, joint in self.of_kind("Joint").items()),
        ]


def plain(value: object) -> object:
    """A value as JSON holds it, to the single precision that Pixar works in."""
    if isinstance(value, list | np.ndarray):
        return [plain(part) for part in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def regenerate(folder: Path, seeds: range) -> None:
    """Writes a stage and its table for each seed."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        stage = write_stage(folder / f"stage{seed}.usdc", random.Random(seed))
        rows = [json.dumps({name: plain(value) for name, value in row.items()}) for row in Table(stage).rows()]
        stage.with_suffix(".jsonl").write_text("\n".join(rows) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--count", type=int, default=12)
    arguments = parser.parse_args()
    if not arguments.folder:
        shutil.rmtree(OUT, ignore_errors=True)
    regenerate(arguments.folder or OUT, range(arguments.count))
