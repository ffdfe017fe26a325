"""Builds a Modelica model into an FMI 2 co-simulation FMU beside it, with OpenModelica.

It uses the `omc` on the PATH. With none, it has micromamba install conda-forge's `omcompiler` in the user's cache.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "perilune-openmodelica"


def compiler() -> list[str]:
    """The command that runs `omc`."""
    if shutil.which("omc"):
        return ["omc"]
    if not shutil.which("micromamba"):
        raise SystemExit("neither `omc` nor `micromamba` is on the PATH; install OpenModelica or micromamba")
    if not (CACHE / "bin/omc").is_file():
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", "--yes", "--prefix", str(CACHE), *channel, "omcompiler"], check=True)
    return ["micromamba", "run", "--prefix", str(CACHE), "omc"]


def build(source: Path) -> Path:
    """The FMU of the model that the file is named after."""
    name, fmu = source.stem, source.with_suffix(".fmu")
    if not source.is_file() or not name.isidentifier():
        raise SystemExit(f"{source} is not a file named after a Modelica model")
    script = f"""loadFile("{name}.mo"); getErrorString();
        buildModelFMU({name}, version="2.0", fmuType="cs", platforms={{"static"}}); getErrorString();"""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(source, Path(folder, f"{name}.mo"))
        Path(folder, "build.mos").write_text(script)
        log = subprocess.run([*compiler(), "build.mos"], cwd=folder, stdout=subprocess.PIPE, text=True).stdout
        if not Path(folder, fmu.name).is_file():
            raise SystemExit(f"OpenModelica did not build {name}:\n{log}")
        Path(shutil.move(Path(folder, fmu.name), fmu.with_suffix(".fmu.part"))).replace(fmu)
    return fmu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", default=ROOT / "models/RoverThermal.mo", help="a .mo file")
    print(build(parser.parse_args().model))


if __name__ == "__main__":
    main()
