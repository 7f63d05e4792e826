"""Generates the benchmark inputs. The mesh, environment map and queries all depend on the seed."""
import math
import random
from pathlib import Path


def write_mesh(vertex_count: int, rng: random.Random) -> None:
    """Writes mesh.obj: a self-shadowing torus whose minor radius is displaced by random sinusoids."""
    row_count = round(math.sqrt(vertex_count / 3))
    column_count = 3 * row_count
    sinusoids = [(rng.randint(1, 9), rng.randint(1, 5), rng.uniform(0, 6)) for _ in range(8)]
    with open("mesh.obj", "w") as file:
        for i in range(row_count * column_count):
            u, v = math.tau * (i // row_count) / column_count, math.tau * (i % row_count) / row_count
            minor_radius = 0.4 + 0.035 * sum(math.sin(a * u + b * v + phase) for a, b, phase in sinusoids)
            radius = 1 + minor_radius * math.cos(v)
            file.write(f"v {radius * math.cos(u):.6f} {minor_radius * math.sin(v):.6f} {radius * math.sin(u):.6f}\n")
        for i in range(row_count * column_count):
            quad = [(i // row_count + du) % column_count * row_count + (i + dv) % row_count + 1
                    for du in (0, 1) for dv in (du, 1 - du)]
            file.write("f {} {} {} {}\n".format(*quad))


def write_environment(height: int, rng: random.Random) -> None:
    """Writes sky.hdr: white noise and a one-pixel sun, as uncompressed RGBE."""
    pixels = bytearray(rng.randbytes(8 * height * height))
    pixels[3::4] = bytes([128]) * (2 * height * height)
    pixels[:4] = pixels[-4:] = bytes([128] * 4)
    pixels[4 * rng.randrange(height * height) + 3] = 146
    header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {2 * height}\n"
    Path("sky.hdr").write_bytes(header.encode() + pixels)


def write_queries(query_count: int, rng: random.Random) -> None:
    """Writes 3.txt, 4.txt and 6.txt: `query_count` bake-eval queries each, with 3, 4 and 6 columns."""
    for column_count in (3, 4, 6):
        lines = (" ".join(f"{rng.random():.5f}" for _ in range(column_count)) for _ in range(query_count))
        Path(f"{column_count}.txt").write_text("\n".join(lines))
