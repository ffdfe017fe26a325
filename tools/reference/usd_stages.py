"""Seeded random USD stages, written with Pixar's OpenUSD. `scene.py` tabulates them."""

import random
from pathlib import Path

from pxr import Gf, Sdf, Usd, UsdGeom

EULER_ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
OP_KINDS = (
    "Translate",
    "Scale",
    "Orient",
    "Transform",
    *(f"Rotate{order}" for order in EULER_ORDERS),
    *(kind + axis for kind in ("Translate", "Scale", "Rotate") for axis in "XYZ"),
)
NAMES = ("A", "B", "C")


def op_value(rng: random.Random, kind: str, type_name: Sdf.ValueTypeName) -> object:
    """A value that suits an op."""
    if kind == "Orient":
        return type_name.type.pythonClass(Gf.Quatd(*(rng.gauss(0, 1) for _ in range(4))).GetNormalized())
    if kind == "Transform":
        rows = [[(row == column) + rng.uniform(-0.3, 0.3) for column in range(3)] + [row // 3] for row in range(4)]
        return Gf.Matrix4d(rows)
    low, high = {"T": (-9e3, 9e3), "S": (0.4, 2.5), "R": (-720, 720)}[kind[0]]
    if type_name.type.pythonClass is None:
        return rng.uniform(low, high)
    return type_name.type.pythonClass(*(rng.uniform(low, high) for _ in range(3)))


def write_op_stacks(path: Path, rng: random.Random, count: int) -> None:
    """Nested prims with every kind of op, in every precision, inverted, reset and sampled."""
    stage = Usd.Stage.CreateInMemory()
    parents = [""]
    for index in range(count):
        prim = UsdGeom.Xform.Define(stage, f"{rng.choice(parents)}/P{index}")
        if prim.GetPath().pathElementCount < 3:
            parents.append(str(prim.GetPath()))
        order = []
        for slot, kind in enumerate(rng.choices(OP_KINDS, k=rng.randrange(5))):
            is_sampled = rng.random() < 0.4
            precision = "Double" if kind == "Transform" else rng.choice(("Half", "Float", "Double"))
            op = prim.AddXformOp(
                getattr(UsdGeom.XformOp, f"Type{kind}"), getattr(UsdGeom.XformOp, f"Precision{precision}"), f"s{slot}"
            )
            for time in (Usd.TimeCode.Default(), 0, 10) if is_sampled else (Usd.TimeCode.Default(),):
                op.Set(op_value(rng, kind, op.GetTypeName()), time)
            # Pixar negates an inverted scale along one axis.
            is_inverted = rng.random() < 0.25 and kind[:-1] != "Scale"
            order.append("!invert!" * is_inverted + op.GetOpName())
        if rng.random() < 0.1:
            order.insert(rng.randrange(len(order) + 1), "!resetXformStack!")
        prim.CreateXformOpOrderAttr().Set(order)
    stage.GetRootLayer().Export(str(path))


def write_splines(path: Path, rng: random.Random, count: int) -> None:
    """Prims moved by splines with every kind of segment and extrapolation."""
    ends = ("held", "linear", "sloped(0.25)", "loop repeat", "loop reset", "loop oscillate", "none")
    text = "#usda 1.0\n"
    for index in range(count):
        form = rng.choice(("bezier", "hermite"))
        entries = [form, f"pre: {rng.choice(ends)}", f"post: {rng.choice(ends)}"]
        for time in (1, 4.5, 8):
            value, before, after = (round(rng.uniform(-9, 9), 2) for _ in range(3))
            width = f"{rng.uniform(0.2, 1.7):.2f}, " * (form == "bezier")
            jump = f"{value + 1} & " * (time == 4.5 and rng.random() < 0.3)
            segment = rng.choice((f"curve ({width}{after})",) * 3 + ("linear", "held"))
            entries.append(f"{time}: {jump}{value}; pre ({width}{before}); post {segment}")
        text += f"""def Xform "S{index}" {{
            double xformOp:translateX.spline = {{ {", ".join(entries)} }}
            uniform token[] xformOpOrder = ["xformOp:translateX"]
        }}\n"""
    layer = Sdf.Layer.CreateAnonymous(".usda")
    layer.ImportFromString(text)
    layer.Export(str(path))


def write_composition(folder: Path, rng: random.Random) -> Path:
    """A root, a sublayer and two assets, joined by every kind of arc but relocates."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, below in (("part", []), ("asset", ["part"]), ("weak", ["asset", "part"]), ("root", ["asset", "part"])):
        layer = Sdf.Layer.CreateAnonymous(".usda")
        layer.defaultPrim = "A"
        layer.timeCodesPerSecond = rng.choice((24, 24, 48))
        if name == "root":
            layer.subLayerPaths.append("./weak.usda")
            layer.subLayerOffsets[0] = Sdf.LayerOffset(rng.randrange(3), rng.choice((1, 2)))
        for class_name in ("Class", "Base"):
            _fill(Sdf.PrimSpec(layer, class_name, Sdf.SpecifierClass), rng, [], 2, with_arcs=False)
        for prim_name in NAMES[:2]:
            _fill(Sdf.PrimSpec(layer, prim_name, Sdf.SpecifierDef, "Xform"), rng, below, 0, with_arcs=True)
        layer.Export(str(folder / f"{name}.usda"))
    return folder / "root.usda"


def _fill(spec: Sdf.PrimSpec, rng: random.Random, assets: list[str], depth: int, *, with_arcs: bool) -> None:
    if rng.random() < 0.6:
        attribute = Sdf.AttributeSpec(spec, "xformOp:translate", Sdf.ValueTypeNames.Double3)
        if rng.random() < 0.7:
            attribute.default = Gf.Vec3d(*rng.choices(range(9), k=3))
        for time in (0, 10) if rng.random() < 0.4 else ():
            spec.layer.SetTimeSample(attribute.path, time, Gf.Vec3d(*rng.choices(range(9), k=3)))
        Sdf.AttributeSpec(spec, "xformOpOrder", Sdf.ValueTypeNames.TokenArray).default = ["xformOp:translate"]
    if with_arcs:
        _add_arcs(spec, rng, assets, depth)
    for name in rng.sample(NAMES, rng.randrange(3) if depth < 3 else 0):
        specifier, type_name = rng.choice(((Sdf.SpecifierDef, "Xform"),) * 3 + ((Sdf.SpecifierOver, ""),))
        child = Sdf.PrimSpec(spec, name, specifier, type_name)
        if rng.random() < 0.05:
            child.active = False
        _fill(child, rng, assets, depth + 1, with_arcs=with_arcs and rng.random() < 0.5)


def _add_arcs(spec: Sdf.PrimSpec, rng: random.Random, assets: list[str], depth: int) -> None:
    if assets and rng.random() < 0.6:
        target = (f"./{rng.choice(assets)}.usda", rng.choice((Sdf.Path(), "/B")), Sdf.LayerOffset(rng.randrange(3), 1))
        if rng.random() < 0.7:
            spec.referenceList.Prepend(Sdf.Reference(*target))
        else:
            spec.payloadList.Prepend(Sdf.Payload(*target))
    if rng.random() < 0.25:
        spec.inheritPathList.Prepend("/Class")
    if rng.random() < 0.15:
        spec.specializesList.Prepend("/Base")
    if rng.random() < 0.3:
        spec.instanceable = True
    if rng.random() < 0.2 and depth < 2:
        variants = Sdf.VariantSetSpec(spec, "look")
        for name in ("x", "y"):
            _fill(Sdf.VariantSpec(variants, name).primSpec, rng, assets, depth + 1, with_arcs=False)
        spec.variantSetNameList.Prepend("look")
        spec.variantSelections["look"] = rng.choice("xy")
