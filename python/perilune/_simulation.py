"""A mission that Python steps."""

from __future__ import annotations

import difflib
import functools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Duration, Layer, MissionOptions, Path, Progress, mission
from ._models import Model, described
from ._problems import invalid
from ._progress import ignore, shown
from ._registry import Registered
from ._results import Picture, Report, Summary, Table

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

TICK_S = 1 / 60


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def _picture(caption: dict[str, Any], arrays: list[tuple[str, str, bytearray]]) -> Picture:
    pixels = Table._of_bytes(arrays)["pixels"].reshape(caption["height"], caption["width"], -1)
    picture = (pixels[..., 0] if pixels.shape[2] == 1 else pixels).view(Picture)
    picture.caption = caption
    return picture


class Simulation(Registered):
    """A scene, loaded at time zero. Every command and function of Rhai scripts is a method, with the same results.

    `scene` is a file or `builtin:NAME`. Its own script runs as time passes, unless `script` names another or is
    false. `limits` are flight rules, `every` is the time between rows of telemetry, and `models` gives the class of
    a `Model` for some prims' paths. Any thread may use a simulation, and calls then take turns.
    """

    def __init__(
        self,
        scene: Path,
        *,
        script: Path | bool = True,
        limits: str | Sequence[str] = (),
        every: Duration | None = None,
        models: Mapping[str, Callable[[], Model]] | None = None,
        progress: Progress = None,
        **options: Unpack[MissionOptions],
    ) -> None:
        self.scene = scene
        self.models: dict[str, Model] = {}
        """The models that are running, by their prims' paths. A reset makes new ones."""
        self._progress = progress
        # A DEM that is an array has its file only for as long as it lives.
        self._options = mission({"scene": scene, "script": script, "limits": limits, "every": every, **options})
        factories = {path: described(path, factory, self.models) for path, factory in (models or {}).items()}
        self._native = _native.Simulation(self._options, factories)

    def step(self, ticks: int = 1) -> None:
        """Lets ticks of 1/60 s of world time pass."""
        if ticks == 1:
            self._native.wait(TICK_S, ignore)
        else:
            self.wait(ticks * TICK_S)

    def wait(self, seconds: float) -> None:
        """Lets world time pass, in whole ticks. If the run ends first, `ended` says so."""
        if isinstance(seconds, str):
            raise invalid("`wait` takes seconds of world time", f"wait_for({seconds!r}) lets celestial time pass")
        with shown(self._progress) as progress:
            self._native.wait(seconds, progress)

    def wait_until(self, condition: Callable[[], object], timeout_s: float, every_s: float = TICK_S) -> bool:
        """Asks `condition` each `every_s` of world time until it holds, and says whether it did in time."""
        left, ticks = round(timeout_s / TICK_S), max(round(every_s / TICK_S), 1)
        while not condition():
            if left <= 0 or self.ended:
                return False
            self.step(min(ticks, left))
            left -= ticks
        return True

    def _call(self, name: str, *arguments: Any) -> Any:
        with shown(self._progress) as progress:
            return self._native.call(name, arguments, progress)

    def wait_for(self, duration: Duration) -> None:
        """Lets celestial time pass, such as `6h`."""
        self._call("wait_for", duration)

    def wait_for_arrival(self, path: str) -> bool:
        """Waits until a prim comes to the end of its route, or is stopped, and says whether it arrived."""
        return cast(bool, self._call("wait_for_arrival", path))

    def wait_for_sunrise(self, path: str) -> str:
        """Waits for the next first light over the terrain at a prim, and gives its UTC."""
        return cast(str, self._call("wait_for_sunrise", path))

    def wait_for_sunset(self, path: str) -> str:
        """Waits for the next last light at a prim, and gives its UTC."""
        return cast(str, self._call("wait_for_sunset", path))

    def wait_for_earthrise(self, path: str) -> str:
        """Waits for the next first sight of the Earth at a prim, and gives its UTC."""
        return cast(str, self._call("wait_for_earthrise", path))

    def wait_for_earthset(self, path: str) -> str:
        """Waits for the next last sight of the Earth at a prim, and gives its UTC."""
        return cast(str, self._call("wait_for_earthset", path))

    def wait_for_eclipse(self, path: str) -> str:
        """Waits for the first contact of the next eclipse at a prim, and gives its UTC."""
        return cast(str, self._call("wait_for_eclipse", path))

    def next_event(
        self, path: str, event: Literal["sunrise", "sunset", "earthrise", "earthset", "eclipse"]
    ) -> dict[str, Any] | None:
        """The `utc`, `et_s` and `in_s` of the next such event at a prim, if there is one within 400 days."""
        return cast("dict[str, Any] | None", self._call("next_event", path, event))

    def evaluate(self, rhai: str) -> Any:
        """Runs Rhai text to its end, with time passing as it waits, and gives the value of its last expression."""
        with shown(self._progress) as progress:
            return self._native.evaluate(rhai, progress)

    def run_script(self, script: Path) -> Any:
        """Runs a Rhai file or `builtin:NAME` to its end, and gives the value of its last expression."""
        with shown(self._progress) as progress:
            return self._native.run_script(script, progress)

    def run(self) -> Summary:
        """Runs on to the end of the duration or, with none, of the scene's script, and sums the run up."""
        with shown(self._progress) as progress:
            self._native.run_to_end(progress)
        return self.finish()

    def finish(self) -> Summary:
        """Ends the run where it stands, and sums it up. It can still be asked about, drawn and reset."""
        return Summary._of(self._native.finish())

    def report(self, out: Path | None = None) -> Report:
        """Ends the run where it stands and gives its report, which is also written to `out` if that is given."""
        return Report(self._native.report(out))

    def reset(self) -> None:
        """Goes back to time zero, and then gives the same bits as a fresh load. No file is read again."""
        self._native.reset()

    def close(self) -> None:
        """Frees its memory, its scripts' threads and its models now, as leaving a `with` block does."""
        self._native.close()

    @property
    def ended(self) -> bool:
        """Whether the run is over, so that no more time can pass."""
        return self._native.has_ended()

    def telemetry(self, *, clear: bool = False) -> Table:
        """The rows so far, with the columns of `--telemetry`. `clear` forgets them, to keep memory flat."""
        return Table._of_bytes(self._native.telemetry(clear)[1])

    def render(
        self,
        *,
        camera: str | None = None,
        size: tuple[int, int] = (1280, 720),
        layer: Layer = "colour",
        samples: int = 2,
        exposure_ev: float = 0.0,
        stars: bool = True,
        paths: bool = True,
        earth_line: bool = False,
    ) -> Picture:
        """What a `Camera` prim or else the active camera sees now, at a `size` of (width, height), with rows first.

        `colour`, `prim`, `class` and `instance` are RGB in uint8, and `raw` is counts in uint16. The rest are float32
        with 0 for the sky: the share of the Sun's disc, metres of depth, unit normals, and radiance in W/m²/sr/µm.
        """
        shot = {name: value for name, value in locals().items() if name not in ("self", "layer")}
        return self.render_layers([layer], **shot)[layer]

    def render_layers(self, layers: Sequence[Layer], **shot: Any) -> dict[str, Picture]:
        """Several layers of this moment by name, which share the work. The other arguments are those of `render`."""
        pictures = [_picture(*reply) for reply in self._native.render({"layer": list(layers), **shot})]
        return dict(zip(layers, pictures, strict=True))

    def image(self, path: str, *, right: bool = False, depth: bool = False) -> Picture:
        """What an imager sees now, with its noise: RGB in uint8, or metres in float32. `right` is the other eye."""
        return _picture(*self._native.image(path, right, depth))

    def scan(self, path: str) -> NDArray[np.float64]:
        """The returns of a lidar's latest scan, as rows of x, y and z in metres along its prim's axes."""
        return Table._of_bytes(self._native.scan(path)[1])["points_m"].reshape(-1, 3)

    def command(self, name: str, /, **fields: Any) -> None:
        """Sends any command by its name, such as `SetClockRate`."""
        self._native.command(name, fields)

    def query(self, name: str, /, *arguments: Any) -> Any:
        """Asks any of the functions of scripts that let no time pass, by its name."""
        return self._native.query(name, arguments)

    def _send_in_order(self, name: str, fields: Sequence[str], /, *in_order: Any, **named: Any) -> None:
        if len(in_order) > len(fields):
            raise invalid(f"{snake_case(name)}() has too many arguments", f"it takes {', '.join(fields) or 'none'}")
        self.command(name, **dict(zip(fields, in_order, strict=False)), **named)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Callable[..., Any]:
            """A command or a function that has no typed method is still found in the registry."""
            if name.startswith("_"):
                raise AttributeError(name)
            registry = self._native.registry()
            for command, fields in registry["commands"].items():
                if snake_case(command) == name:
                    return functools.partial(self._send_in_order, command, fields)
            if name in registry["queries"]:
                return functools.partial(self.query, name)
            hints = [f"; did you mean `{near}`?" for near in difflib.get_close_matches(name, dir(self), 1)]
            raise AttributeError(f"a Simulation has no `{name}`{''.join(hints)}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        try:
            clock = self.clock()
        except ValueError:
            return f"<Simulation of {self.scene}, closed>"
        state = "ended" if self.ended else f"at rate {clock['rate']:g}"
        return f"<Simulation of {self.scene} at {clock['utc']}, {clock['world_s']:g} s of world time, {state}>"
