"""The worked examples of the manual, as they stand there."""

import csv
import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT


def worked(heading):
    section = (ROOT / "docs/python.md").read_text().split(f"## {heading}\n")[1]
    names = {}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names)
    return names


def test_the_opening_example_prints_what_the_command_gives(capsys):
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1], {})
    flags = "sky --site -89.5,-137 --epoch 2028-06-01 --duration 30d --every 1h --mast 2"
    rows = csv.DictReader(subprocess.check_output([*PROGRAM, *flags.split()], text=True).splitlines())
    assert float(capsys.readouterr().out) == np.mean([float(row["sun_visible"]) > 0 for row in rows])


def test_the_site_study_finds_the_connecting_ridge():
    study = worked("A site study")
    # Mazarico and others (2011) put the best-lit ground at 89.45 S, 137.3 W.
    assert study["site"] == (pytest.approx(-89.45, abs=0.1), pytest.approx(-137.3, abs=10))
    assert study["sky"].sun_visible.mean() == pytest.approx(study["best"].sun_mean, abs=0.01)
    assert Path("study.png").stat().st_size > 10_000


def test_the_controller_drives_round_the_lander():
    track_m = np.array(worked("Driving from a depth image")["track"])[:, [0, 2]]
    assert np.linalg.norm(track_m - (0.5, -12), axis=1).min() > 3
    assert track_m[-1, 1] < -13


@pytest.mark.filterwarnings("ignore::perilune.PeriluneWarning")
@pytest.mark.parametrize(
    ("page", "made"), [("tutorial", "mission/drive.mcap"), ("films", "film/draft.gif"), ("datasets", "rocks/coco.json")]
)
def test_a_guide_works_from_an_empty_folder(page, made, tmp_path):
    """It saves each file that the guide says to, and runs its Python and its shell, but for the window."""
    blocks = re.findall(
        r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.DOTALL
    )
    for name, language, text in blocks:
        if name:
            Path(name).write_text(text)
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            lines = [line for line in text.splitlines() if not line.startswith("perilune view")]
            script = "\n".join([f'perilune() {{ {shlex.join(PROGRAM)} "$@"; }}', *lines, "pwd"])
            os.chdir(subprocess.check_output(["bash", "-ec", script], text=True).splitlines()[-1])
    assert (tmp_path / made).stat().st_size > 1000
