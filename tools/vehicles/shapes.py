"""Meshes built from simple solids and written as USD text, one mesh to a material."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]
X, Y, Z = np.eye(3)
SIDES = (-1, 1)
# The spacing of the creases that the renderer adds to foils.
CRINKLES_M = {"Gold": 0.22, "Foil": 0.26}


def vec(value: ArrayLike) -> Vector:
    return np.asarray(value, dtype=np.float64)


def unit(value: ArrayLike) -> Vector:
    return vec(vec(value) / np.linalg.norm(vec(value)))


def across(axis: ArrayLike) -> tuple[Vector, Vector]:
    """Two unit vectors whose cross product is along `axis`. The second is level."""
    along = unit(axis)
    second = unit(np.cross(along, Y)) if abs(along[1]) < 0.999 else X
    return vec(np.cross(second, along)), second


def numbers(values: ArrayLike, digits: int = 4, gap: str = " ") -> str:
    return "(" + f",{gap}".join(f"{round(float(value), digits) + 0.0:g}" for value in vec(values)) + ")"


@dataclass
class Surface:
    points: list[Vector] = field(default_factory=list)
    normals: list[Vector] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)


class Model:
    """The drawn parts of one prim. Points are given in the vehicle's frame, and written about `origin`."""

    def __init__(self, origin: ArrayLike = (0, 0, 0)) -> None:
        self.origin = vec(origin)
        self.surfaces: dict[tuple[str, bool], Surface] = defaultdict(Surface)
        self.random = random.Random(1)

    def add(
        self, material: str, points: Iterable[ArrayLike], faces: Iterable[Sequence[int]], normals: Sequence[Vector] = ()
    ) -> None:
        surface = self.surfaces[material, bool(normals)]
        surface.faces += [[corner + len(surface.points) for corner in face] for face in faces]
        surface.points += [vec(point) - self.origin for point in points]
        surface.normals += normals

    def loft(self, material: str, bottom: Sequence[ArrayLike], top: Sequence[ArrayLike]) -> None:
        """The solid between two polygons, each anticlockwise as seen from beyond the top."""
        count = len(bottom)
        walls = [[i, (i + 1) % count, count + (i + 1) % count, count + i] for i in range(count)]
        self.add(material, [*bottom, *top], [*walls, range(count - 1, -1, -1), range(count, 2 * count)])

    def box(self, material: str, centre: ArrayLike, size: ArrayLike, axes: Sequence[ArrayLike] = (X, Y, Z)) -> None:
        x, y, z = (vec(axis) * half for axis, half in zip(axes, vec(size) / 2, strict=True))
        ring = [vec(centre) + a * x + b * z for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
        self.loft(material, [point - y for point in ring], [point + y for point in ring])

    def lathe(
        self, material: str, base: ArrayLike, axis: ArrayLike, profile: Sequence[tuple[float, float]], sides: int = 16
    ) -> None:
        """A smooth surface through (radius, height) pairs, which faces outward where the height rises."""
        along, (first, second) = unit(axis), across(axis)
        points, normals = [], []
        for row, (radius, height) in enumerate(profile):
            widening, rise = vec(profile[min(row + 1, len(profile) - 1)]) - vec(profile[max(row - 1, 0)])
            for side in range(sides):
                out = first * math.cos(math.tau * side / sides) + second * math.sin(math.tau * side / sides)
                points.append(vec(base) + out * radius + along * height)
                normals.append(unit(out * rise - along * widening))
        corners = [(row * sides, side, (side + 1) % sides) for row in range(len(profile) - 1) for side in range(sides)]
        self.add(material, points, [[at + a, at + b, at + sides + b, at + sides + a] for at, a, b in corners], normals)

    def disc(self, material: str, centre: ArrayLike, normal: ArrayLike, radius: float, sides: int = 16) -> None:
        first, second = across(normal)
        angles = [math.tau * side / sides for side in range(sides)]
        ring = [vec(centre) + radius * (first * math.cos(angle) + second * math.sin(angle)) for angle in angles]
        self.add(material, ring, [range(sides)])

    def tube(self, material: str, start: ArrayLike, end: ArrayLike, radius: float, sides: int = 8) -> None:
        span = vec(end) - vec(start)
        self.lathe(material, start, span, [(radius, 0), (radius, float(np.linalg.norm(span)))], sides)

    def drum(self, material: str, start: ArrayLike, end: ArrayLike, radius: float, sides: int = 12) -> None:
        """A tube with its ends closed."""
        span = vec(end) - vec(start)
        self.tube(material, start, end, radius, sides)
        self.disc(material, start, -span, radius, sides)
        self.disc(material, end, span, radius, sides)

    def ball(self, material: str, centre: ArrayLike, radius: float, sides: int = 10) -> None:
        angles = np.linspace(0, math.pi, sides // 2 + 2)
        self.lathe(material, centre, Y, [(radius * math.sin(a), -radius * math.cos(a)) for a in angles], sides)

    def shell(
        self, materials: tuple[str, str], base: ArrayLike, axis: ArrayLike, profile: Sequence[tuple[float, float]]
    ) -> None:
        """A thin wall, such as a dish or a nozzle, with one material outside and one inside."""
        self.lathe(materials[0], base, axis, profile, 24)
        self.lathe(materials[1], base, axis, [(radius * 0.98, height + 0.002) for radius, height in profile[::-1]], 24)

    def dish(self, base: ArrayLike, aim: ArrayLike, radius: float) -> None:
        self.shell(("Paint", "Paint"), base, aim, [(radius * s, 0.3 * radius * s * s) for s in (0, 0.35, 0.7, 1)])
        along, (first, second) = unit(aim), across(aim)
        feed = vec(base) + along * radius * 0.8
        self.drum("Gold", feed, feed + along * radius * 0.16, radius * 0.09, 8)
        for angle in (0, math.tau / 3, -math.tau / 3):
            rim = (first * math.cos(angle) + second * math.sin(angle)) * 0.9 + along * 0.245
            self.tube("Aluminium", vec(base) + rim * radius, feed, radius * 0.018, 4)

    def blanket(self, material: str, corners: Sequence[ArrayLike], facet: float) -> None:
        """Creased foil over a quadrilateral, anticlockwise from outside, taped down at its edges."""
        a, b, c, d = map(vec, corners)
        columns, rows = (max(2, round(float(np.linalg.norm(edge)) / facet)) for edge in (b - a, d - a))
        normal, points = unit(np.cross(b - a, d - a)), []
        for row, column in np.ndindex(rows + 1, columns + 1):
            loose = 0 < row < rows and 0 < column < columns
            u = (column + loose * self.random.uniform(-0.35, 0.35)) / columns
            v = (row + loose * self.random.uniform(-0.35, 0.35)) / rows
            lift = 0.003 + loose * facet * self.random.uniform(0.03, 0.3)
            points.append((a + (b - a) * u) * (1 - v) + (d + (c - d) * u) * v + normal * lift)
        faces = []
        for row, column in np.ndindex(rows, columns):
            at = row * (columns + 1) + column
            quad = np.roll([at, at + 1, at + columns + 2, at + columns + 1], self.random.randrange(2)).tolist()
            faces += [quad[:3], [quad[0], *quad[2:]]]
        billows = [unit(normal + vec([self.random.uniform(-0.1, 0.1) for _ in range(3)])) for _ in points]
        self.add(material, points, faces, billows)

    def cells(self, centre: ArrayLike, axes: Sequence[ArrayLike], size: tuple[float, float], pitch: float) -> None:
        """A solar array that faces along the second axis, `size` along the first and the third."""
        x, normal, z = map(vec, axes)
        self.box("Titanium", vec(centre) - normal * 0.013, (size[0] + 0.03, 0.02, size[1] + 0.03), axes)
        counts = [round(length / pitch) for length in size]
        (half_x, half_z), cut = (length / n / 2 - 0.003 for length, n in zip(size, counts, strict=True)), pitch / 7
        outline = [(half_x, half_z), (half_x, cut - half_z), (half_x - cut, -half_z)]
        outline += [(-a, b) for a, b in outline[::-1]]
        for i, j in np.ndindex(*counts):
            middle = (
                vec(centre) + x * size[0] * ((i + 0.5) / counts[0] - 0.5) + z * size[1] * ((j + 0.5) / counts[1] - 0.5)
            )
            self.add("Cells", [middle + x * a + z * b for a, b in outline], [range(6)])

    def usd(self, looks: str) -> list[str]:
        """The meshes, bound to the materials under `looks`."""
        meshes = []
        for (material, smooth), surface in sorted(self.surfaces.items()):
            points = np.array(surface.points)
            lines = [
                f"rel material:binding = <{looks}/{material}>",
                'uniform token subdivisionScheme = "none"',
                f"float3[] extent = [{numbers(points.min(axis=0))}, {numbers(points.max(axis=0))}]",
                f"int[] faceVertexCounts = [{','.join(str(len(face)) for face in surface.faces)}]",
                f"int[] faceVertexIndices = [{','.join(str(corner) for face in surface.faces for corner in face)}]",
                f"point3f[] points = [{','.join(numbers(point, 3, '') for point in points)}]",
            ]
            if material in CRINKLES_M:
                lines.append(f"float primvars:crinkle = {CRINKLES_M[material]}")
            if smooth:
                normals = ",".join(numbers(normal, 2, "") for normal in surface.normals)
                lines.append(f'normal3f[] normals = [{normals}] (interpolation = "vertex")')
            meshes.append(prim("Mesh", material + ("Curved" if smooth else ""), lines, ["MaterialBindingAPI"]))
        return meshes


def prim(kind: str, name: str, contents: Iterable[str], apis: Sequence[str] = (), metadata: Sequence[str] = ()) -> str:
    schemas = ["prepend apiSchemas = [" + ", ".join(f'"{api}"' for api in apis) + "]"] if apis else []
    notes = "".join(f"    {line}\n" for line in [*schemas, *metadata])
    body = "".join(f"    {line}\n" for part in contents for line in part.splitlines())
    keyword = "class" if kind == "class" else f"def {kind}"
    return f'{keyword} "{name}"' + (f" (\n{notes})" if notes else "") + f"\n{{\n{body}}}"
