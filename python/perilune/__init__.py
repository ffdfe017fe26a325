"""A runtime for lunar missions: OpenUSD scenes on the real Moon, under the real sky.

`sky`, `windows`, `heights`, `skyline`, `horizons` and `maps` study a place. `run`, `sweep`, `route`, `inspect`,
`render` and `dataset` do a whole job on a scene, and a `Simulation` is one that you step yourself. All give the command
line's results.
"""

from ._arguments import MissionOptions
from ._jobs import convert, inspect, new, route, run, scene_tests, sweep
from ._models import Model
from ._native import VERSION as __version__
from ._pictures import dataset, render
from ._problems import (
    AssertionFailure,
    Error,
    Fault,
    GraphicsError,
    InputError,
    NoRoute,
    PeriluneWarning,
    ScriptError,
)
from ._rasters import Maps, Raster
from ._results import Inspection, Picture, Report, Route, Summary, Sweep, Table
from ._simulation import Simulation
from ._surveys import crop, dem_products, heights, horizons, maps, sky, skyline, windows

__all__ = [
    "AssertionFailure",
    "Error",
    "Fault",
    "GraphicsError",
    "InputError",
    "Inspection",
    "Maps",
    "MissionOptions",
    "Model",
    "NoRoute",
    "PeriluneWarning",
    "Picture",
    "Raster",
    "Report",
    "Route",
    "ScriptError",
    "Simulation",
    "Summary",
    "Sweep",
    "Table",
    "__version__",
    "convert",
    "crop",
    "dataset",
    "dem_products",
    "heights",
    "horizons",
    "inspect",
    "maps",
    "new",
    "render",
    "route",
    "run",
    "scene_tests",
    "sky",
    "skyline",
    "sweep",
    "windows",
]
