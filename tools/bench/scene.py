"""Loads large stages with `perilune inspect` and with Pixar's OpenUSD, and large GLB files."""

import json
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import binary, measure
from pxr import Sdf

PIXAR = """
import sys
from pxr import Usd, UsdGeom
stage, cache = Usd.Stage.Open(sys.argv[1]), UsdGeom.XformCache()
for prim in stage.Traverse(Usd.TraverseInstanceProxies()):
    cache.GetLocalToWorldTransform(prim)
"""
GROUP_SIZE = 100
PARTS = 9


def xform(name: str, index: int, metadata: str = "", body: str = "") -> str:
    """A prim that is moved, turned and scaled."""
    return f"""def Xform "{name}" {metadata} {{
        double3 xformOp:translate = ({index * 0.37}, {index % 7}, {index * -1.3})
        float3 xformOp:rotateXYZ = ({index % 360}, 12.5, {index % 91})
        float3 xformOp:scale = (1, {1 + index % 5 / 8}, 1)
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]
        {body}
    }}\n"""


def write_stage(path: Path, prims: int, prims_per_member: int, metadata: str) -> None:
    """Groups of members, each with `metadata`, that come to about so many prims."""
    members = [xform(f"M{index}", index, metadata) for index in range(prims // prims_per_member)]
    starts = range(0, len(members), GROUP_SIZE)
    groups = (xform(f"G{start}", start, body="".join(members[start : start + GROUP_SIZE])) for start in starts)
    path.write_text("#usda 1.0\n" + "".join(groups))


def write_glb(path: Path, megabytes: int) -> None:
    """One mesh of random triangles, with normals."""
    count = megabytes * 1_000_000 // 48
    rng = np.random.default_rng(1)
    vertices = rng.random((2 * count, 3), dtype=np.float32).tobytes()
    data = vertices + rng.integers(count, size=6 * count, dtype=np.uint32).tobytes()
    vectors = {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": count}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {**vectors, "min": [0, 0, 0], "max": [1, 1, 1]},
            {**vectors, "byteOffset": 12 * count},
            {"bufferView": 0, "byteOffset": len(vertices), "componentType": 5125, "type": "SCALAR", "count": 6 * count},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def write_inputs(folder: Path) -> None:
    """Everything that is measured."""
    parts = "".join(xform(f"Part{index}", index) for index in range(PARTS))
    (folder / "asset.usd").write_text("#usda 1.0\n" + xform("Asset", 0, body=parts) + xform("Leaf", 0))
    for prims in (25_000, 100_000):
        write_stage(folder / f"plain-{prims:06}.usda", prims, 1, "")
        instance = "(\ninstanceable = true\nreferences = @./asset.usd@</Asset>\n)"
        write_stage(folder / f"instances-{prims:06}.usda", prims, PARTS + 1, instance)
        write_stage(folder / f"references-{prims:06}.usda", prims, 1, "(references = @./asset.usd@</Leaf>)")
    Sdf.Layer.FindOrOpen(str(folder / "plain-100000.usda")).Export(str(folder / "plain-100000.usdc"))
    for megabytes in (25, 100):
        write_glb(folder / f"model-{megabytes:03}MB.glb", megabytes)


def main() -> None:
    """Prints a line for each input."""
    with tempfile.TemporaryDirectory() as name:
        # A child's peak memory starts at its parent's, so the inputs are made in another process.
        measure([sys.executable, __file__, name])
        for path in sorted(Path(name).glob("*-*")):
            ours = measure([binary(), "inspect", path, "--json"])
            line = f"{path.name:24} Perilune {ours.cpu_s:5.2f} CPU s {ours.peak_mb:4.0f} MB"
            if path.suffix != ".glb":
                theirs = measure([sys.executable, "-c", PIXAR, path])
                line += f"   Pixar {theirs.cpu_s:5.2f} CPU s {theirs.peak_mb:4.0f} MB"
                line += f"   {ours.cpu_s / theirs.cpu_s:.2f} times"
            print(line, flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        write_inputs(Path(sys.argv[1]))
    else:
        main()
