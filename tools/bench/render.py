"""Stills as whole processes, and the viewer's frame times on its default scene at 100,000x.

With no display the viewer runs under Xvfb. A GPU that draws 1080p needs no --size or --frames.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from harness import binary, measure

STILLS = {
    "ridge, colour": ["builtin:ridge"],
    "ridge, sun": ["builtin:ridge", "--layer", "sun"],
    "ridge, depth": ["builtin:ridge", "--layer", "depth"],
    "measured terrain, colour": ["builtin:malapert"],
    "from orbit, colour": ["builtin:orbit"],
}


def frame_times(size: str, frames: int) -> dict[str, object]:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    display = [] if has_display else ["xvfb-run", "-a", "-s", f"-screen 0 {size}x24"]
    flags = ["--rate", "100000", "--size", size, "--resolution-scale", "1", "--benchmark", str(frames)]
    done = subprocess.run([*display, str(binary()), "view", *flags], stdout=subprocess.PIPE, check=True, text=True)
    # xvfb-run mixes warnings into the output.
    figures: dict[str, object] = json.JSONDecoder().raw_decode(done.stdout, done.stdout.index("{"))[0]
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1920x1080", help="of the viewer's window")
    parser.add_argument("--frames", type=int, default=600)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, flags in STILLS.items():
            out = ["--size", "960x540", "--out", Path(folder) / "still.png"]
            print(f"{name:28}{measure([binary(), 'render', *flags, *out])}")
    for name, value in frame_times(arguments.size, arguments.frames).items():
        print(f"{name:28}{value}")


if __name__ == "__main__":
    main()
