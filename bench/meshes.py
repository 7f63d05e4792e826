"""Reads and writes the OBJ files that both bake and its peers get."""
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from timing import capture_stdout

FloatArray = NDArray[np.float64]


class Mesh(NamedTuple):
    positions: FloatArray
    triangles: NDArray[np.int64]


def parse_array(text: str) -> FloatArray:
    return np.loadtxt(text.splitlines(), ndmin=2)


def read_corners(path: str) -> FloatArray:
    """Returns the corners of each triangle of a scene file."""
    return parse_array(capture_stdout(["export-triangles", path])).reshape(-1, 3, 3)


def weld_corners(corners: FloatArray) -> Mesh:
    """Also drops duplicate triangles, which darken Cycles."""
    positions, indices = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    triangles = indices.reshape(-1, 3)
    first_indices = np.unique(np.sort(triangles, axis=1), axis=0, return_index=True)[1]
    return Mesh(positions, triangles[np.sort(first_indices)])


def read_mesh(path: str) -> Mesh:
    return weld_corners(read_corners(path))


def write_obj(path: str, corners: FloatArray, has_face_normals: bool) -> None:
    """Face normals turn off bake-render's smooth shading, which Cycles would apply to every bounce."""
    positions, triangles = weld_corners(corners)
    with Path(path).open("w") as file:
        np.savetxt(file, positions, "v %.9g %.9g %.9g")
        if not has_face_normals:
            np.savetxt(file, triangles + 1, "f %d %d %d")
            return
        normals = np.cross(*(positions[triangles[:, corner]] - positions[triangles[:, 0]] for corner in (1, 2)))
        np.savetxt(file, normals / np.linalg.norm(normals, axis=1)[:, None].clip(1e-30), "vn %.5f %.5f %.5f")
        normal_indices = np.arange(len(triangles)).repeat(3).reshape(-1, 3)
        np.savetxt(file, np.dstack([triangles, normal_indices]).reshape(-1, 6) + 1, "f %d//%d %d//%d %d//%d")


def create_quad(corner: list[float], edge_u: list[float], edge_v: list[float]) -> FloatArray:
    weights = np.array([[[0, 0], [1, 0], [1, 1]], [[0, 0], [1, 1], [0, 1]]], float)
    corners: FloatArray = weights @ np.array([edge_u, edge_v]) + corner
    return corners


def write_render_scenes() -> None:
    """Writes exterior.obj, with mesh.obj on a floor, and interior.obj, which adds walls and a roof with a skylight."""
    exterior = [read_corners("mesh.obj"), create_quad([-3, -0.7, 4], [6, 0, 0], [0, 0, -8])]
    walls = [create_quad([-3, -0.7, -4], [6, 0, 0], [0, 3, 0]), create_quad([3, -0.7, 4], [-6, 0, 0], [0, 3, 0]),
             create_quad([-3, -0.7, 4], [0, 0, -8], [0, 3, 0]), create_quad([3, -0.7, -4], [0, 0, 8], [0, 3, 0])]
    roof = [create_quad([-3, 2.3, z], [6, 0, 0], [0, 0, 3.5]) for z in (-4, 0.5)]
    write_obj("exterior.obj", np.concatenate(exterior), has_face_normals=True)
    write_obj("interior.obj", np.concatenate(exterior + walls + roof), has_face_normals=True)
