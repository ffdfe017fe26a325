"""Regenerates tests/reference/usd/random and usd_matrices.csv with Pixar's OpenUSD.

With `--compare COUNT` it writes nothing there, and holds `perilune inspect` to Pixar on so many
fresh random stages of each kind.
"""

import argparse
import csv
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from pxr import Sdf, Usd, UsdGeom
from usd_stages import write_composition, write_op_stacks, write_splines

ROOT = Path(__file__).resolve().parents[2]
STAGES = ROOT / "tests/reference/usd"
# Pixar's own answer is wrong or an error for these. The tests work theirs out by hand.
NOT_TABULATED = {"all-op-types.usda", "samples-slerp.usda", "ops-wrong-type.usda", "invert-small-scale.usda"}
NOT_TABULATED |= {"cycle-payload.usda"}


def world_matrices(path: Path, time: float | None) -> dict[str, list[float]]:
    """Each prim's local-to-world matrix by rows."""
    stage = Usd.Stage.Open(str(path))
    cache = UsdGeom.XformCache(Usd.TimeCode.Default() if time is None else Usd.TimeCode(time))
    prims = stage.Traverse(Usd.TraverseInstanceProxies())
    return {str(prim.GetPath()): np.ravel(cache.GetLocalToWorldTransform(prim)).tolist() for prim in prims}


def times_for(path: Path) -> list[float | None]:
    """USD's default time, and time codes that reach each branch of the stage's animation."""
    if "spline" in path.name or "clips" in path.parts:
        return [None, -9.3, 1.5, 6.1, 9.9, 15.5, 23.7]
    if "saved" in path.parts:
        return [None, 10, 34, 58]
    return [None, 3.7, 12.5] if "samples" in str(path) else [None, 3.7]


def write_random_stages(folder: Path, seed: int, compositions: int) -> list[Path]:
    """Writes one set of stages, and returns their roots."""
    rng = random.Random(seed)
    folder.mkdir(parents=True)
    write_op_stacks(folder / "ops.usdc", rng, 60)
    write_splines(folder / "splines.usda", rng, 16)
    Sdf.Layer.FindOrOpen(str(folder / "splines.usda")).Export(str(folder / "splines.usdc"))
    roots = [write_composition(folder / f"arcs{index}", rng) for index in range(compositions)]
    return [folder / "ops.usdc", folder / "splines.usda", folder / "splines.usdc", *roots]


def regenerate() -> None:
    """Rewrites the random stages and the table."""
    shutil.rmtree(STAGES / "random", ignore_errors=True)
    roots = write_random_stages(STAGES / "random", seed=1, compositions=3)
    roots += [
        *STAGES.glob("edge-cases/*.usd?"),
        *STAGES.glob("edge-cases/*/root.usd?"),
        *STAGES.glob("saved/*.out.usda"),
    ]
    with (STAGES.parent / "usd_matrices.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["stage", "time_code", "prim", *(f"m{row}{column}" for row in range(4) for column in range(3))])
        for root in sorted(root for root in roots if root.name not in NOT_TABULATED):
            for time in times_for(root):
                for prim, matrix in world_matrices(root, time).items():
                    numbers = [repr(number).removesuffix(".0") for index, number in enumerate(matrix) if index % 4 < 3]
                    table.writerow([root.relative_to(STAGES).as_posix(), time, prim, *numbers])


def verdict(program: str, root: Path, time: float | None) -> str:
    """`equal` if `inspect` gives Pixar's prims and matrices to 1e-9, and else `warned` or `wrong`."""
    command = [program, "inspect", str(root), "--json", *([] if time is None else ["--time", str(time)])]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    ours, theirs = {prim["path"]: prim["world"] for prim in report["prims"]}, world_matrices(root, time)
    if ours.keys() == theirs.keys() and all(
        np.abs(np.subtract(ours[prim], matrix)).max() <= 1e-9 * np.abs(matrix).max() for prim, matrix in theirs.items()
    ):
        return "equal"
    return "warned" if any("lead to one class" in warning for warning in report["warnings"]) else "wrong"


def compare(program: str, count: int) -> int:
    """Prints each stage that differs, keeping its files, and returns how many do so with no warning."""
    folder = Path(tempfile.mkdtemp())
    roots = [root for seed in range(count) for root in write_random_stages(folder / str(seed), seed, compositions=1)]
    verdicts = {root: {verdict(program, root, time) for time in times_for(root)} - {"equal"} for root in roots}
    different = [f"{root}: {max(found)}" for root, found in verdicts.items() if found]
    print(*different, f"{len(roots) - len(different)} of {len(roots)} stages equal Pixar's", sep="\n")
    if not different:
        shutil.rmtree(folder)
    return sum("wrong" in found for found in verdicts.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compare", type=int, metavar="COUNT")
    parser.add_argument("--program", default=str(ROOT / "target/release/perilune"))
    arguments = parser.parse_args()
    if arguments.compare:
        sys.exit(compare(arguments.program, arguments.compare) > 0)
    regenerate()
