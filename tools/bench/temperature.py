"""A site's ground temperature beside heat1d's, and the cost of a year's maps of temperature.

It needs `tools/python -m pip install heat1d==0.3.2 planets==0.4.6`. Later versions of `planets` download a kernel.
"""

import argparse
import tempfile
import time
from pathlib import Path

import horizons
import numpy as np
from harness import binary, measure

LUNATIONS = 124


def heat1d_cpu_s() -> float:
    """For level ground at 45 degrees: its year of settling, and then the lunations, hourly as ours are."""
    # It was written for a NumPy that had these names.
    vars(np).update(float=float, int=int)
    import heat1d

    start = time.process_time()
    heat1d.Model(lat=np.radians(45), ndays=LUNATIONS, config=heat1d.Configurator(NPERDAY=709)).run()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=["site", "map"], default="site")
    span = ["--temperature", "--epoch", "2027-01-01", "--every", "1h"]
    if parser.parse_args().job == "map":
        with tempfile.TemporaryDirectory() as folder:
            horizons.write_dem(dem := Path(folder, "dem.tif"), 1024)
            cost = measure([binary(), "map", "--dem", dem, *span, "--duration", "1y", "--out", Path(folder, "maps")])
        print(f"a year's maps of 1024 x 1024 pixels: {cost}")
        return
    peer_s = heat1d_cpu_s()
    print(f"heat1d, {LUNATIONS} lunations: {peer_s:.1f} CPU s")
    for name, place in (("level ground", ["45,0", "--base", "sphere"]), ("Shackleton's floor", ["-89.67,129.8"])):
        sky = [binary(), "sky", "--site", *place, "--duration", f"{LUNATIONS * 29.53}d"]
        all_s, sky_s = (measure([*sky, *flags], 3).cpu_s for flags in (span, span[1:]))
        own_s = all_s - sky_s
        print(f"{name}: {all_s:.2f} CPU s, {peer_s / all_s:.0f} times as fast; {own_s:.2f} s for temperature alone")


if __name__ == "__main__":
    main()
