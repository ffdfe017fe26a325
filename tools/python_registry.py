"""Writes python/perilune/_registry.py: a typed, documented method for each command and function of scripts.

The installed package's registry says which there are. A command's types and words come from its Rust struct, and a
function's from its row in the manual. The package's tests fail if the file is stale.
"""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "python/perilune/_registry.py"

HEAD = '''"""Each command and function of scripts, as a method. Written by tools/python_registry.py: do not edit it."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arguments import Epoch, Path


class Registered:
    """The methods of a `Simulation` that come from its registry. An argument that is `None` is left out."""

    _native: _native.Simulation
'''
RUST_TYPES = {"String": "str", "f64": "float", "f32": "float", "u32": "int", "bool": "bool", "PathBuf": "Path"}
RUST_TYPES |= {"BodyName": "str | int", "Vec<Waypoint>": "Sequence[Mapping[str, Any]] | ArrayLike"}
RUST_TYPES |= {"Channel": "str", "Vec<Channel>": "Sequence[str]", "Vec<CameraKey>": "Sequence[Mapping[str, Any]]"}
# Functions have no field names in Rust, so their arguments are typed by the manual's names.
ARGUMENT_TYPES = {"epoch": "Epoch", "max_m": "float", "target": "str | int", "centre": "str | int"}
ARGUMENT_TYPES |= dict.fromkeys(["path", "name", "axis", "frame"], "str")
ARGUMENT_TYPES |= dict.fromkeys(["origin", "direction"], "ArrayLike")
ARGUMENT_TYPES |= dict.fromkeys(["shape", "options"], "Mapping[str, Any]")

DOC = r"((?:\s*///.*\n)*)((?:\s*#\[.*\n)*)"


def snake_case(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def words(text: str) -> str:
    """Documentation as one line, less its links and with Python's spellings."""
    text = " ".join(line.strip().removeprefix("///").strip() for line in text.strip().splitlines())
    text = re.sub(r"\[(`[^\]]*`)\](?!\()|\[([^\]]*)\]\([^)]*\)", lambda link: link[1] or link[2], text)
    return text.replace("#{", "{").replace("`()`", "`None`").replace('"""', '"')


def docstring(*paragraphs: str) -> str:
    wrapped = [
        textwrap.fill(paragraph, 104, subsequent_indent="    " * bool(n)) for n, paragraph in enumerate(paragraphs)
    ]
    text = "\n\n".join([wrapped[0], "\n".join(wrapped[1:])]).strip()
    return textwrap.indent(f'"""{text}\n"""' if "\n" in text else f'"""{text} """', " " * 8)


def python_type(name: str, rust: str) -> str:
    inner = rust.removeprefix("Option<").removesuffix(">") if rust.startswith("Option<") else rust
    if name == "epoch":
        return "Epoch"
    return RUST_TYPES.get(inner, "ArrayLike" if "f64" in inner or "f32" in inner else "Any")


def command(name: str, fields: list[str], files: list[str]) -> str:
    # Where scripts can give more fields than a public struct has, they send a private one of this name.
    rust_name = f"Scripted{name}" if any(f"struct Scripted{name} " in text for text in files) else name
    source = "\n".join(text for text in files if f"struct {rust_name} " in text)
    structs = re.finditer(DOC + rf"(?:pub )?struct {rust_name} \{{(\}}|(?s:.*?)\n\}})", source)
    struct = next((found for found in structs if "Deserialize" in found[2]), None)
    if not struct:
        sys.exit(f"no `pub struct {name}` was found in crates/")
    declared = {found[3]: found for found in re.finditer(DOC + r"\s*(?:pub )?(\w+): (.*),", struct[3])}
    parameters, notes, has_default = ["self"], [], False
    for field in fields:
        about, attributes, _, rust = declared[field].groups()
        is_optional = rust.startswith("Option<") or "default" in attributes + struct[2].replace("Default", "")
        has_default |= is_optional
        parameters.append(f"{field}: {python_type(field, rust)}" + " | None = None" * has_default)
        notes.append(f"{field}: {words(about)}")
    given = ", ".join(f'"{field}": {field}' for field in fields)
    head = f"    def {snake_case(name)}({', '.join(parameters)}) -> None:"
    return f'{head}\n{docstring(words(struct[1]), *notes)}\n        self._native.command("{name}", {{{given}}})\n'


def function(name: str, manual: str) -> str:
    row = re.search(rf"^\| `{name}\((.*?)\)` \| (.*) \|$", manual, re.MULTILINE)
    if not row:
        sys.exit(f"the manual has no row for `{name}()`")
    needed, _, optional = (re.findall(r"\w+", part) for part in row[1].partition("["))
    parameters = ["self", *(f"{each}: {ARGUMENT_TYPES.get(each, 'Any')}" for each in needed)]
    parameters += [f"{each}: {ARGUMENT_TYPES.get(each, 'Any')} | None = None" for each in optional]
    about = re.sub(r"^(A|An|The|Each|Every)\b", lambda first: first[1].lower(), words(row[2])).rstrip(".")
    given = "".join(f"{each}, " for each in needed + optional)
    head = f"    def {name}({', '.join(parameters)}) -> Any:"
    return f'{head}\n{docstring(f"Gives {about}.")}\n        return self._native.query("{name}", ({given}))\n'


def generated() -> str:
    """The file's text, as it should be."""
    from perilune import _native

    registry = _native.Simulation({"scene": "builtin:apollo11"}, {}).registry()
    files = [path.read_text() for path in sorted(ROOT.glob("crates/*/src/**/*.rs"))]
    manual = "\n".join(path.read_text() for path in sorted(ROOT.glob("docs/**/*.md")) if path.stem != "python")
    methods = [command(name, fields, files) for name, fields in registry["commands"].items()]
    methods += [function(name, manual) for name in registry["queries"] if not name.startswith("assert_")]
    ruff = [sys.executable, "-m", "ruff", "format", "--quiet", "--config", "format.skip-magic-trailing-comma=true"]
    text = "\n".join([HEAD, *methods])
    return subprocess.check_output([*ruff, "--stdin-filename", TARGET], input=text, text=True, cwd=ROOT)


if __name__ == "__main__":
    TARGET.write_text(generated())
