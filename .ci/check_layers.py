#!/usr/bin/env python3
"""Checks the source's dependency structure, from its includes and from the symbols of a build's object files.

usage: check_layers.py BUILD_DIRECTORY
"""
import graphlib
import json
import re
import subprocess
import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).resolve().parents[1]

# For each include root, its directories in order. A file may depend only on its own directory and on earlier ones.
LAYERS = {
    "libbake/src": ["core", "math", "simd", "microfacet", "texture", "sh", "environment", "geometry", "raytrace",
                    "integrator", "bakers/ibl", "bakers/lut", "bakers/mesh", "bakers/prt", "bakers/wavelet",
                    "bakers/sdf", "bakers/probes", "bakers/render"],
    "formats/src": ["io", "image", "container", "environment", "gltf", "adapter", "scene", "mesh", "product"],
    "tools": ["cli", "options", "preview", "commands", "view"],
}
LAYER_INDICES = {directory: index for index, directory in enumerate(
    PROJECT_ROOT / root / name for root, names in LAYERS.items() for name in names)}
SOURCES = sorted(path for root in LAYERS for path in (PROJECT_ROOT / root).rglob("*")
                 if path.suffix in (".c", ".cpp", ".h"))

Dependencies = dict[Path, set[Path]]


def get_label(path: Path) -> str:
    return str(path.relative_to(PROJECT_ROOT))


def add_includes(dependencies: Dependencies, errors: list[str]) -> None:
    for source in SOURCES:
        for name in re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE):
            headers = [PROJECT_ROOT / root / name for root in LAYERS if (PROJECT_ROOT / root / name).is_file()]
            if len(headers) == 1 and ".." not in name:
                dependencies[source].add(headers[0])
            else:
                errors.append(f'{get_label(source)}: "{name}" is not relative to exactly one include root')


def add_symbols(build_directory: Path, dependencies: Dependencies, errors: list[str]) -> None:
    public_text = "".join(path.read_text() for path in (PROJECT_ROOT / "libbake/include/bake").iterdir())
    definitions: dict[str, Path] = {}
    references: list[tuple[Path, str]] = []
    for command in json.loads((build_directory / "compile_commands.json").read_text()):
        source = Path(command["file"]).resolve()
        if source not in dependencies or source.suffix != ".c":
            continue
        header = source.with_suffix(".h")
        header_text = header.read_text() if header.exists() else ""
        symbols = subprocess.run(["nm", "--extern-only", "--portability", command["output"]], cwd=command["directory"],
                                 check=True, capture_output=True, text=True).stdout
        for name, symbol_type in (line.split()[:2] for line in symbols.splitlines()):
            if symbol_type == "U":
                references.append((source, name))
                continue
            definitions[name] = source
            expected_text = public_text if name.startswith("bake_") else header_text
            if symbol_type == "T" and name != "main" and not re.search(rf"\b{name}\(", expected_text):
                errors.append(f"{get_label(source)}: {name} must be declared in "
                              + ("a public header" if name.startswith("bake_") else header.name))
    if not references:
        errors.append(f"{build_directory} has no object files of this source tree")
    for source, name in references:
        if name in definitions:
            dependencies[source].add(definitions[name])


def check_order(dependencies: Dependencies, errors: list[str]) -> None:
    for source, targets in dependencies.items():
        if source.parent not in LAYER_INDICES:
            errors.append(f"{get_label(source)}: its directory is not in LAYERS")
            continue
        errors += [f"{get_label(source)} depends on {get_label(target)}, which is in a later layer"
                   for target in sorted(targets) if LAYER_INDICES.get(target.parent, 0) > LAYER_INDICES[source.parent]]


def check_cycles(dependencies: Dependencies, errors: list[str]) -> None:
    """A source file and its header count as one module."""
    sorter: graphlib.TopologicalSorter[Path] = graphlib.TopologicalSorter()
    for source, targets in dependencies.items():
        module = source.with_suffix("")
        sorter.add(module, *({target.with_suffix("") for target in targets} - {module}))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        errors.append("dependency cycle: " + " -> ".join(get_label(module) for module in reversed(error.args[1])))


def main() -> None:
    dependencies: Dependencies = {source: set() for source in SOURCES}
    errors: list[str] = []
    add_includes(dependencies, errors)
    add_symbols(Path(sys.argv[1]), dependencies, errors)
    check_order(dependencies, errors)
    check_cycles(dependencies, errors)
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
