"""Random UsdPhysics stages: nested bodies, colliders, masses, material bindings and joints.

They keep to what Pixar's own answer is defined for. So nothing is sheared, a round shape is scaled evenly,
and a body takes its principal axes from its colliders only if it has several.
"""

import random
from pathlib import Path

from pxr import Gf, Sdf, Usd, UsdGeom, UsdPhysics, UsdShade

ROUND = ["Sphere", "Cylinder", "Cone", "Capsule"]
TETRAHEDRON = [0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3]
STRENGTHS = ["weakerThanDescendants", "weakerThanDescendants", "strongerThanDescendants"]


class Builder:
    """One stage as it is drawn."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.stage = rng, Usd.Stage.CreateInMemory()
        UsdGeom.SetStageUpAxis(self.stage, rng.choice("YZ"))
        UsdGeom.SetStageMetersPerUnit(self.stage, rng.choice([1, 0.01, 0.3048]))
        UsdPhysics.SetStageKilogramsPerUnit(self.stage, rng.choice([1, 1, 0.001]))
        metres = UsdGeom.GetStageMetersPerUnit(self.stage)
        # Masses of this size are comparable with those that the default density gives.
        self.water = 1000 * metres**3 / UsdPhysics.GetStageKilogramsPerUnit(self.stage)
        self.prims: list[Usd.Prim] = []

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def number(self, low: float, high: float) -> float:
        return round(self.rng.uniform(low, high), 2)

    def vector(self, low: float, high: float) -> Gf.Vec3f:
        return Gf.Vec3f(*(self.number(low, high) for _ in range(3)))

    def rotation(self) -> Gf.Quatf:
        return Gf.Quatf(self.number(0.1, 1), self.vector(-1, 1)).GetNormalized()

    def define(self, parent: Usd.Prim, name: str, kind: str, uneven: bool = False) -> Usd.Prim:
        """A prim with a random pose, which may be scaled and mirrored."""
        prim = self.stage.DefinePrim(parent.GetPath().AppendChild(f"{name}{len(parent.GetChildren())}"), kind)
        xform = UsdGeom.Xformable(prim)
        xform.AddTranslateOp().Set(Gf.Vec3d(*(self.number(-2, 2) for _ in range(3))))
        if self.chance(0.7):
            xform.AddRotateXYZOp().Set(self.vector(-180, 180))
        if self.chance(0.5):
            sizes = list(self.vector(0.5, 2)) if uneven else [self.number(0.5, 2)] * 3
            xform.AddScaleOp().Set(Gf.Vec3f(*(-size if self.chance(0.3) else size for size in sizes)))
        UsdShade.MaterialBindingAPI.Apply(prim)
        if name != "Piece":
            self.prims.append(prim)
        return prim

    def shape(self, parent: Usd.Prim, name: str, is_leaf: bool = True) -> Usd.Prim:
        kind = self.rng.choice([*ROUND, "Cube", "Cube", *(["Mesh"] if name != "Piece" else [])])
        prim = self.define(parent, name, kind, uneven=is_leaf and kind not in ROUND)
        for attribute in ["size", "radius", "height"]:
            if prim.HasAttribute(attribute):
                prim.GetAttribute(attribute).Set(self.number(0.3, 1.5))
        if prim.HasAttribute("axis"):
            prim.GetAttribute("axis").Set(self.rng.choice("XYZ"))
        if kind == "Mesh":
            mesh, corners = UsdGeom.Mesh(prim), [Gf.Vec3f(0), *(Gf.Vec3f.Axis(axis) * 2 for axis in range(3))]
            mesh.CreatePointsAttr([corner + self.vector(-0.3, 0.3) for corner in corners])
            mesh.CreateFaceVertexCountsAttr([3] * 4)
            mesh.CreateFaceVertexIndicesAttr(TETRAHEDRON)
            UsdPhysics.MeshCollisionAPI.Apply(prim).CreateApproximationAttr("convexHull")
        return prim

    def weigh(self, prim: Usd.Prim, *, moments_alone: bool, axes_alone: bool) -> None:
        """Authors some of a prim's mass properties."""
        mass = UsdPhysics.MassAPI.Apply(prim)
        if self.chance(0.5):
            mass.CreateMassAttr(self.number(0.5, 5) * self.water)
        if self.chance(0.4):
            mass.CreateDensityAttr(self.number(0.2, 4) * self.water)
        if self.chance(0.35):
            mass.CreateCenterOfMassAttr(self.vector(-1, 1))
        moments = self.chance(0.35)
        if moments:
            mass.CreateDiagonalInertiaAttr(self.vector(1, 2) * self.water)
        if (moments and not moments_alone) or ((moments or axes_alone) and self.chance(0.4)):
            mass.CreatePrincipalAxesAttr(self.rotation())

    def collider(self, parent: Usd.Prim, may_be_off: bool) -> None:
        if self.chance(0.15):
            prim = self.define(parent, "Group", "Xform")
            for _ in range(self.rng.randint(2, 3)):
                self.shape(prim, "Piece")
        else:
            prim = self.shape(parent, "Shape")
        collision = UsdPhysics.CollisionAPI.Apply(prim)
        if may_be_off and self.chance(0.3):
            collision.CreateCollisionEnabledAttr(False)
        if self.chance(0.5):
            self.weigh(prim, moments_alone=True, axes_alone=True)

    def body(self, parent: Usd.Prim, depth: int) -> None:
        is_shape = self.chance(0.4)
        count = self.rng.randint(0 if is_shape else 1, 2)
        prim = self.shape(parent, "Body", is_leaf=count == 0) if is_shape else self.define(parent, "Body", "Xform")
        body = UsdPhysics.RigidBodyAPI.Apply(prim)
        if is_shape:
            UsdPhysics.CollisionAPI.Apply(prim)
        if self.chance(0.5 if depth else 0.1):
            body.CreateRigidBodyEnabledAttr(False)
        elif self.chance(0.1):
            body.CreateKinematicEnabledAttr(True)
        for _ in range(count):
            self.collider(self.define(prim, "Mount", "Xform") if self.chance(0.3) else prim, may_be_off=False)
        if count and self.chance(0.4):
            self.collider(prim, may_be_off=True)
        if count and depth < 2 and self.chance(0.4):
            self.body(prim, depth + 1)
        if self.chance(0.6):
            self.weigh(prim, moments_alone=is_shape or count > 1, axes_alone=count > 1)

    def bind(self, root: Usd.Prim) -> None:
        """Binds materials, of which the first is not for physics, directly and by collections."""
        materials = [UsdShade.Material.Define(self.stage, f"/Looks/Material{index}") for index in range(5)]
        for material in materials[1:]:
            physics, sliding = UsdPhysics.MaterialAPI.Apply(material.GetPrim()), self.number(0, 1)
            physics.CreateDynamicFrictionAttr(sliding)
            physics.CreateStaticFrictionAttr(sliding + self.number(0, 0.5))
            physics.CreateRestitutionAttr(self.number(0, 1))
            if self.chance(0.6):
                physics.CreateDensityAttr(self.number(0.2, 4) * self.water)
        # A group is one collider to Pixar, so all its pieces must get its material.
        plain = [prim for prim in self.prims if not prim.GetName().startswith("Group")]
        collections: list[Usd.CollectionAPI] = []
        for index in range(4):
            collection = Usd.CollectionAPI.Apply(root, f"set{index}")
            is_explicit, chosen = self.chance(0.3), self.rng.sample(plain, min(4, len(plain)))
            if is_explicit:
                collection.CreateExpansionRuleAttr("explicitOnly")
            elif self.chance(0.2):
                collection.CreateIncludeRootAttr(True)
            nested = [other.GetCollectionPath() for other in collections[-1:] if self.chance(0.4)]
            collection.CreateIncludesRel().SetTargets([*nested, *(prim.GetPath() for prim in chosen[1:])])
            collection.CreateExcludesRel().SetTargets([chosen[0].GetPath()])
            collections.append(collection)
        for prim in self.prims:
            binding = UsdShade.MaterialBindingAPI(prim)
            for purpose, share in [("physics", 0.12), ("", 0.25), ("preview", 0.05)]:
                if self.chance(share):
                    binding.Bind(self.rng.choice(materials), self.rng.choice(STRENGTHS), purpose)
                for collection in self.rng.sample(collections, 2):
                    if prim.GetChildren() and self.chance(share):
                        strength, name = self.rng.choice(STRENGTHS), collection.GetName()
                        binding.Bind(collection, self.rng.choice(materials), name, strength, purpose)

    def joint(self, path: str) -> None:
        kind = self.rng.choice(["Revolute", "Revolute", "Prismatic", "Spherical", "Distance", "Fixed", ""])
        prim = self.stage.DefinePrim(path, f"Physics{kind}Joint")
        for side in "01":
            # A body that is fixed to the world is held where it stands, whatever the world's frame.
            if kind == "Fixed" or self.chance(0.85):
                prim.GetRelationship(f"physics:body{side}").SetTargets([self.rng.choice(self.prims).GetPath()])
            prim.GetAttribute(f"physics:localPos{side}").Set(self.vector(-1, 1))
            if self.chance(0.7):
                prim.GetAttribute(f"physics:localRot{side}").Set(self.rotation())
        if prim.HasAttribute("physics:axis"):
            prim.GetAttribute("physics:axis").Set(self.rng.choice("XYZ"))
        if prim.HasAttribute("physics:lowerLimit"):
            if self.chance(0.6):
                prim.GetAttribute("physics:lowerLimit").Set(self.number(-90, -1))
                prim.GetAttribute("physics:upperLimit").Set(self.number(1, 90))
            if self.chance(0.6):
                drive = UsdPhysics.DriveAPI.Apply(prim, "angular" if kind == "Revolute" else "linear")
                for field in ["Stiffness", "Damping", "MaxForce", "TargetPosition", "TargetVelocity"]:
                    getattr(drive, f"Create{field}Attr")(self.number(1, 50))


def write_stage(path: Path, rng: random.Random) -> Path:
    """Writes one random stage, and returns its path."""
    builder = Builder(rng)
    root = builder.define(builder.stage.GetPrimAtPath(Sdf.Path.absoluteRootPath), "World", "Xform")
    for _ in range(5):
        builder.body(builder.define(root, "Holder", "Xform") if builder.chance(0.3) else root, depth=0)
    builder.collider(root, may_be_off=True)
    builder.bind(root)
    for index in range(6):
        builder.joint(f"/Joints/Joint{index}")
    builder.stage.GetRootLayer().Export(str(path))
    return path
