"""Runs the rover thermal model for a month in Perilune, and again in FMPy on the same inputs.

Build the FMU first, with tools/build_fmu.py.
"""

import csv
import tempfile
import time
from pathlib import Path

import fmpy
import numpy as np
from fmpy.fmi2 import FMU2Slave
from harness import ROOT, binary, measure

STEP_S, INSULATION = 60.0, 0.3
INPUTS = {"sun_visible": "Panel.sun_visible", "sun_el_deg": "Panel.sun_el_deg", "dissipation_w": "Avionics.load_w"}
OUTPUTS = ["box_k", "shell_k", "heater_w"]


def replay(inputs: list[list[float]], folder: str) -> list[list[float]]:
    """FMPy's outputs at each communication point."""
    fmpy.extract(ROOT / "models/RoverThermal.fmu", folder)
    description = fmpy.read_model_description(folder)
    references = {variable.name: variable.valueReference for variable in description.modelVariables}
    given, wanted = ([references[name] for name in names] for names in (INPUTS, OUTPUTS))
    model = FMU2Slave(guid=description.guid, unzipDirectory=folder, modelIdentifier="RoverThermal")
    model.instantiate()
    model.setupExperiment(startTime=0)
    model.setReal([references["insulation"]], [INSULATION])
    model.enterInitializationMode()
    model.setReal(given, inputs[0])
    model.exitInitializationMode()
    outputs = [model.getReal(wanted)]
    for index, values in enumerate(inputs[:-1]):
        model.setReal(given, values)
        model.doStep(index * STEP_S, STEP_S)
        outputs.append(model.getReal(wanted))
    model.terminate()
    model.freeInstance()
    return outputs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run, telemetry = [binary(), "run", ROOT / "models/thermal.usda"], Path(folder, "thermal.csv")
        measure([*run, "--every", f"{STEP_S}s", "--telemetry", telemetry])
        rows = list(csv.DictReader(telemetry.read_text().splitlines()))
        inputs = [[float(row[f"/Site/{column}"]) for column in INPUTS.values()] for row in rows]
        start = time.process_time()
        theirs = np.array(replay(inputs, str(Path(folder, "fmu"))))
        print(f"FMPy {fmpy.__version__}, {len(rows) - 1} steps, given the sky: {time.process_time() - start:.2f} CPU s")
    print(f"Perilune, the whole scene: {measure(run, repeats=3)}")
    for name, column in zip(OUTPUTS, theirs.T, strict=True):
        ours = np.array([float(row[f"/Site/Thermal.{name}"]) for row in rows])
        print(f"{name}: {ours.min():.2f} to {ours.max():.2f}, at most {np.abs(ours - column).max():.1e} from FMPy")


if __name__ == "__main__":
    main()
