"""Measures the process wall time of every tool and the time of C API calls, on generated inputs of three sizes.

The last column is the speedup over cmgen, Open3D or Blender's Cycles, if that program is installed.
"""
import argparse
import math
import os
import random
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np

import inputs
import meshes
import peers
from timing import measure_command

BUILD_DIRECTORY = Path(__file__).resolve().parents[1] / "build"
SCALES = {"tiny": 0.01, "usual": 1.0, "large": 10.0}
SCENE_PROBE_COUNT = 8192


class Benchmark(NamedTuple):
    name: str
    command: str
    time_peer: Callable[[], peers.PeerTiming | None] | None = None


def make_render_benchmark(name: str, scene_path: str, environment_path: str, height: int) -> Benchmark:
    flags = f"--width {height * 16 // 9} --height {height} {peers.RENDER_FLAGS}"
    return Benchmark(name, f"bake-render {scene_path} --env {environment_path} {flags} -o render.exr",
                     partial(peers.time_cycles_render, scene_path, environment_path, flags))


def make_benchmarks(scale: float) -> list[Benchmark]:
    image_size, sdf_size = round(256 * scale ** 0.5), round(128 * scale ** (1 / 3))
    cube_size, grid_size = 2 ** round(math.log2(image_size)), round(16 * scale ** (1 / 3))
    scene_arguments, grid_flag = "mesh.obj --env sky.hdr", f"--grid {grid_size},{grid_size},{grid_size}"
    sh_peer = partial(peers.time_cmgen, "--sh=3 sky.hdr")
    ibl_peer = partial(peers.time_cmgen, f"-s {cube_size} -f ktx --ibl-ld=peer sky.hdr")
    lut_peer = partial(peers.time_cmgen, f"-s {cube_size} --ibl-dfg=peer.exr")
    sdf_peer = partial(peers.time_open3d, sdf_size)
    probes_peer = partial(peers.time_cycles_probes, "mesh.obj", "sky.hdr", [grid_size] * 3)
    return [
        Benchmark("sh", "bake-sh sky.hdr -o sh.json", sh_peer),
        Benchmark("ibl", f"bake-ibl sky.hdr --size {cube_size} -o cube.ktx2", ibl_peer),
        Benchmark("ibl zstd", f"bake-ibl sky.hdr --size {cube_size} --compress zstd -o small.ktx2"),
        Benchmark("ibl sheen", f"bake-ibl sky.hdr --size {cube_size} --lobe charlie -o sheen.ktx2"),
        Benchmark("ibl four files",
                  f"bake-ibl sky.hdr --size {cube_size} -o a.ktx --irradiance b.ktx --skybox c.ktx --sh d.json"),
        Benchmark("ibl babylon", f"bake-ibl sky.hdr --size {cube_size} --target babylon -o babylon.dds"),
        Benchmark("lut", f"bake-lut split-sum --size {cube_size} -o lut.ktx2", lut_peer),
        Benchmark("lut kulla-conty", f"bake-lut kulla-conty --size {cube_size} -o kulla.ktx2"),
        Benchmark("prt", "bake-prt mesh.obj -o prt.glb", peers.time_cycles_prt),
        Benchmark("prt direct", "bake-prt mesh.obj --bounces 0 -o shadows.glb"),
        Benchmark("prt unshadowed", "bake-prt mesh.obj --unshadowed -o open.glb"),
        Benchmark("prt glossy", "bake-prt mesh.obj --glossy -o glossy.glb"),
        Benchmark("wavelet", "bake-wavelet mesh.obj -o wavelet.glb"),
        Benchmark("wavelet direct", "bake-wavelet mesh.obj --bounces 0 -o direct.glb"),
        Benchmark("wavelet light", "bake-wavelet sky.hdr -o light.json"),
        Benchmark("sdf", f"bake-sdf mesh.obj --size {sdf_size} -o sdf.ktx2", sdf_peer),
        Benchmark("sdf shard", f"bake-sdf mesh.obj --size {sdf_size} --shard 1/1 -o sdf.part"),
        Benchmark("probes", f"bake-probes {scene_arguments} {grid_flag} -o probes.json", probes_peer),
        Benchmark("render", f"bake-render {scene_arguments} --width {image_size} --height {image_size} -o render.exr"),
        make_render_benchmark("render exterior", "exterior.obj", "sky.hdr", image_size),
        make_render_benchmark("render interior", "interior.obj", "sky.hdr", image_size),
        Benchmark("merge", "bake-merge sdf.part -o merged.ktx2"),
        Benchmark("eval cube", "bake-eval cube.ktx2 < 4.txt"),
        Benchmark("eval sdf", "bake-eval sdf.ktx2 < 3.txt"),
        Benchmark("eval probes", "bake-eval probes.json < 6.txt"),
        Benchmark("eval prt", "bake-eval prt.glb --env sky.hdr"),
        Benchmark("eval glossy", "bake-eval glossy.glb --env sky.hdr --eye 0,2,4"),
        Benchmark("eval wavelet", "bake-eval wavelet.glb --env sky.hdr"),
        Benchmark("info", "bake-info wavelet.glb"),
        Benchmark("info cube sheet", "bake-info cube.ktx2 --preview sheet.png"),
        Benchmark("info mesh sheet", "bake-info wavelet.glb --preview sheet.png"),
        Benchmark("view", "bake-view prt.glb cube.ktx2 --screenshot view.png"),
        Benchmark("api sh", "time-call sh", sh_peer),
        Benchmark("api ibl", f"time-call ibl --size {cube_size}", ibl_peer),
        Benchmark("api lut", f"time-call lut --size {cube_size}", lut_peer),
        Benchmark("api prt", "time-call prt", peers.time_cycles_prt),
        Benchmark("api prt glossy", "time-call glossy"),
        Benchmark("api wavelet", "time-call wavelet"),
        Benchmark("api sdf", f"time-call sdf --size {sdf_size}", sdf_peer),
        Benchmark("api probes", f"time-call probes --size {grid_size}", probes_peer),
        Benchmark("api render", f"time-call render --size {image_size}"),
        Benchmark("api relight prt", "time-call relight-prt prt.glb"),
        Benchmark("api relight glossy", "time-call relight-prt glossy.glb"),
        Benchmark("api relight wavelet", "time-call relight-wavelet wavelet.glb"),
        Benchmark("api 1e6 distances", "time-call lookups sdf.ktx2"),
        Benchmark("api 1e6 probe reads", "time-call lookups probes.json"),
    ]


def bake_prerequisites(benchmark: Benchmark, benchmarks: list[Benchmark]) -> None:
    """Runs each earlier entry of `benchmarks` whose output `benchmark` reads, if that file does not exist."""
    for producer in benchmarks[:benchmarks.index(benchmark)]:
        output = producer.command.partition(" -o ")[2].split(" ")[0]
        if output in benchmark.command.split() and not Path(output).exists():
            subprocess.run([*producer.command.split(), "-q"], check=True)


def prepare_generated_inputs(size: str, seed: int) -> list[Benchmark]:
    rng, scale = random.Random(seed), SCALES[size]
    inputs.write_mesh(round(20000 * scale), rng)
    inputs.write_environment(2 * round(256 * scale ** 0.5), rng)
    inputs.write_queries(round(100000 * scale), rng)
    meshes.write_render_scenes()
    return make_benchmarks(scale)


def prepare_scene_inputs(scene_path: Path, environment_path: Path | None, seed: int) -> list[Benchmark]:
    """Keeps only the scene's triangles, so that bake and Cycles get the same gray diffuse material."""
    sky_path = f"sky{environment_path.suffix if environment_path else '.hdr'}"
    if environment_path:
        Path(sky_path).symlink_to(environment_path)
    else:
        inputs.write_environment(512, random.Random(seed))
    corners = meshes.read_corners(str(scene_path))
    meshes.write_obj("scene.obj", corners, has_face_normals=False)
    meshes.write_obj("faceted.obj", corners, has_face_normals=True)
    extent = np.ptp(corners, axis=(0, 1))
    extent = extent.clip(extent.max() / 50)
    grid = [max(2, round(side * (SCENE_PROBE_COUNT / extent.prod()) ** (1 / 3))) for side in extent]
    return [Benchmark("probes", f"bake-probes scene.obj --env {sky_path} --grid {','.join(map(str, grid))} -o p.json",
                      partial(peers.time_cycles_probes, "scene.obj", sky_path, grid)),
            make_render_benchmark("render", "faceted.obj", sky_path, 256)]


def run_benchmarks(benchmarks: list[Benchmark], size: str, name_filters: list[str]) -> None:
    peer_cache = {}
    for benchmark in benchmarks:
        if name_filters and not any(substring in benchmark.name for substring in name_filters):
            continue
        bake_prerequisites(benchmark, benchmarks)
        parallel, serial = (measure_command(f"{benchmark.command} -q --threads {count}") for count in (2, 1))
        if benchmark.time_peer and benchmark.time_peer not in peer_cache:
            peer_cache[benchmark.time_peer] = benchmark.time_peer()
        peer = peer_cache[benchmark.time_peer] if benchmark.time_peer else None
        peer_speedup = f"{peer.seconds / parallel.seconds:7.1f}x {peer.name}" if peer else ""
        print(f"{benchmark.name:20} {size:6} {parallel.seconds:9.4f} {parallel.peak_megabytes:6.0f} "
              f"{serial.seconds / parallel.seconds:8.2f}x", peer_speedup, flush=True)


def resolve_path(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("--size", action="append", choices=SCALES, help="input size; repeatable; default: all three")
    parser.add_argument("--seed", type=int, default=1, help="random seed for the generated inputs")
    parser.add_argument("--scene", type=resolve_path, metavar="FILE",
                        help="run only the probes and render rows, on the triangles of this scene file")
    parser.add_argument("--env", type=resolve_path, metavar="FILE", help="a lat-long sky for --scene")
    parser.add_argument("name_filters", nargs="*", metavar="WORD", help="run only the rows whose name contains WORD")
    arguments = parser.parse_args()
    if arguments.scene and arguments.size:
        parser.error("--size applies to generated inputs; give it or --scene, not both")
    if arguments.env and not arguments.scene:
        parser.error("--env needs --scene")
    os.environ["PATH"] = f"{BUILD_DIRECTORY / 'bin'}:{BUILD_DIRECTORY / 'libexec/bake'}:{os.environ['PATH']}"
    # Child processes inherit the affinity, so the peers run on the same two cores as the tools.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"{'row':20} {'size':6} {'seconds':>9} {'MB':>6} {'2 threads':>9} {'peer':>8}")
    for size in ["scene"] if arguments.scene else arguments.size or SCALES:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            benchmarks = (prepare_scene_inputs(arguments.scene, arguments.env, arguments.seed) if arguments.scene
                          else prepare_generated_inputs(size, arguments.seed))
            run_benchmarks(benchmarks, size, arguments.name_filters)


if __name__ == "__main__":
    main()
