"""Arrays that lie on the Moon."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._problems import invalid
from ._results import Table, png


class Raster:
    """Values with their place on the Moon. One of heights serves as a DEM wherever a file would.

    `values` has rows and columns, or bands of them, with NaN or a mask where there is no data. Heights are metres
    above the 1,737.4 km sphere. `transform` is rasterio's, or its first six numbers. `crs` is rasterio's too, or a
    PROJ string, well-known text or a code such as `IAU_2015:30135`.
    """

    def __init__(self, values: ArrayLike, transform: Sequence[float], crs: object) -> None:
        self.values: NDArray[np.float32] = np.ma.filled(np.ma.asarray(values, dtype=np.float32), np.nan)
        self.transform = tuple(float(number) for number in transform)[:6]
        self.crs = str(crs.to_wkt() if hasattr(crs, "to_wkt") else crs)
        self._picture: bytes | None = None
        self._dem: tuple[int, str] | None = None
        if self.values.ndim not in (2, 3) or not self.values.size:
            raise invalid(f"the raster has the shape {self.values.shape}", "give rows and columns, or bands of them")
        if len(self.transform) != 6:
            raise invalid("the transform is short", "give a, b, c, d, e and f, as rasterio has them")

    @classmethod
    def _read(cls, path: str) -> Raster:
        layout = _native.raster_layout(path)
        bands = np.fromfile(path, np.float32, int(np.prod(layout["shape"])), offset=layout["start"])
        return cls(bands.reshape(layout["shape"][layout["shape"][0] == 1 :]), layout["transform"], layout["crs"])

    def _as_dem(self) -> str:
        """The file that stands for it while it lives, which is written again if it has been changed."""
        state = hash((self.values.tobytes(), self.values.shape, self.transform, self.crs))
        if not self._dem or self._dem[0] != state or not os.path.exists(self._dem[1]):
            folder = tempfile.mkdtemp(prefix="perilune-")
            weakref.finalize(self, _remove, folder, os.getpid())
            self.save(os.path.join(folder, "array.tif"))
            self._dem = state, os.path.join(folder, "array.tif")
        return self._dem[1]

    @property
    def profile(self) -> dict[str, Any]:
        """The keywords with which `rasterio.open(path, "w", ...)` writes it. They need rasterio's `affine`."""
        from affine import Affine

        count, height, width = self._bands().shape
        size = {"count": count, "height": height, "width": width, "dtype": "float32", "nodata": np.nan}
        return {"driver": "GTiff", **size, "transform": Affine(*self.transform), "crs": self.crs}

    @property
    def coords(self) -> dict[str, NDArray[np.float64]]:
        """The `y` and `x` of the pixels' centres, as `xarray.DataArray` takes them."""
        across, sideways, left, skew, down, top = self.transform
        if sideways or skew:
            raise invalid("the raster is turned, so it has no x for each column", "use its `transform`")
        rows, columns = (np.arange(count) + 0.5 for count in self.values.shape[-2:])
        return {"y": top + down * rows, "x": left + across * columns}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as a GeoTIFF."""
        _native.write_raster(path, self._bands().tobytes(), self._bands().shape, self.transform, self.crs)

    def _bands(self) -> NDArray[np.float32]:
        return np.asarray(self.values, np.float32).reshape(-1, *self.values.shape[-2:])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        known = self.values[np.isfinite(self.values)]
        span = f"{known.min():.6g} to {known.max():.6g}" if known.size else "no data"
        return f"<Raster of {' x '.join(map(str, self.values.shape))}, {span}, in {self.crs[:80]}>"

    def _repr_png_(self) -> bytes | None:
        return self._picture or png(self._bands()[0])


def _remove(folder: str, owner: int) -> None:
    # A forked child must leave its parent's file alone.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Maps(dict[str, Raster]):
    """A raster for each map, by the name of its file, such as `sun_mean`. A notebook shows each with its legend."""

    def __init__(self, rasters: Mapping[str, Raster], sites: Table) -> None:
        super().__init__(rasters)
        self.sites = sites
        """The best sites within the limits, best first."""

    def __repr__(self) -> str:
        lines = [f"  {name}: {raster!r}" for name, raster in self.items()]
        return "\n".join([f"Maps, with {len(self.sites.get('rank', ()))} sites", *lines])

    def _repr_png_(self) -> bytes | None:
        return self["sun_mean"]._repr_png_() if "sun_mean" in self else None
