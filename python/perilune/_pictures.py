"""Pictures, films and data sets, written to files."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ._arguments import Duration, Epoch, Layer, MissionOptions, Path, Progress, epoch_range
from ._jobs import gathered
from ._problems import error
from ._surveys import do

if TYPE_CHECKING:
    from typing_extensions import Unpack

# Mesa's layer that chooses a device asks Wayland first, and prints an error where there is no desktop to ask.
if not {"XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"} & os.environ.keys():
    os.environ["NODEVICE_SELECT"] = "1"


def render(
    scene: Path,
    out: Path,
    *,
    camera: str | None = None,
    size: tuple[int, int] = (1280, 720),
    layer: Layer | Sequence[Layer] = "colour",
    samples: int = 2,
    exposure_ev: float = 0.0,
    stars: bool = True,
    paths: bool = True,
    earth_line: bool = False,
    caption: bool = False,
    utc: bool = False,
    coco: Path | None = None,
    script: Path | None = None,
    every: Duration | None = None,
    fps: int | None = None,
    last: bool = False,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> list[pathlib.Path]:
    """Writes a picture, numbered frames or a film, as `perilune render` does, and gives the files."""
    answer = do("render", gathered(locals()))[0]
    if answer["verdict"]["problems"]:
        raise error(answer["verdict"]["problems"][-1])
    return [pathlib.Path(name) for name in answer["pictures"]]


def dataset(
    scene: Path,
    out: Path,
    views: int,
    *,
    seed: int = 0,
    epochs: tuple[Epoch, Epoch] | None = None,
    sites: Path | None = None,
    same_ground: bool = False,
    target: str | None = None,
    distance_m: tuple[float, float] = (4, 30),
    height_m: tuple[float, float] = (1, 3),
    pitch_deg: tuple[float, float] = (-30, -5),
    camera: str | None = None,
    size: tuple[int, int] = (1280, 720),
    layer: Layer | Sequence[Layer] = "colour",
    samples: int = 2,
    exposure_ev: float = 0.0,
    stars: bool = True,
    shard: str | None = None,
    merge: bool = False,
    progress: Progress = None,
    **options: Unpack[MissionOptions],
) -> pathlib.Path:
    """Writes seeded views with their labels, as `perilune dataset` does, and gives the COCO file."""
    given = gathered(locals()) | {"epochs": epoch_range(epochs), "paths": False}
    return pathlib.Path(do("dataset", given)[0]["coco"])
