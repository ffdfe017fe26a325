"""The live ROS 2 node, against Cyclone DDS, in a network namespace that holds only loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT

ALONE = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec timeout -k 5 240 "$@"', "-"]


def alone(*words, **variables):
    try:
        subprocess.run([*ALONE, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("no network namespace can be made here, and DDS is tested only inside one")
    return subprocess.run([*ALONE, *map(str, words)], capture_output=True, text=True, env=os.environ | variables)


def test_a_peer_drives_pauses_steps_and_resets():
    done = alone(
        sys.executable, Path(__file__).with_name("ros_peer.py"), ROOT / "tests/scenes/robots/scout.usda", *PROGRAM
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_domain_that_cannot_be_is_refused():
    done = alone(*PROGRAM, "run", "--ros", ROS_DOMAIN_ID="999")
    assert done.returncode == 2 and "ROS_DOMAIN_ID" in done.stderr
