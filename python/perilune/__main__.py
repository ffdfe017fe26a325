"""The `perilune` command, as `pip` installs it and as `python -m perilune`."""

import sys

from . import _native


def main() -> int:
    return _native.command_line(["perilune", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
