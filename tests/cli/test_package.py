"""Extracts the .deb outside the source tree, and builds downstream projects against it."""
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import BUILD_DIRECTORY, FLOOR_OBJ, SOURCE_DIRECTORY, ToolTestCase, read_image, write_gltf, write_image


def run_command(*arguments, **options):
    result = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class PackageTest(ToolTestCase):
    @classmethod
    def setUpClass(cls):
        package_directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(package_directory.cleanup)
        run_command("cpack", "-B", package_directory.name, cwd=BUILD_DIRECTORY)
        cls.deb_path, = Path(package_directory.name).glob("*.deb")
        run_command("dpkg-deb", "--extract", cls.deb_path, package_directory.name)
        cls.prefix = Path(package_directory.name, "usr").rename(Path(package_directory.name, "relocated"))
        cls.shared_library, = cls.prefix.glob("**/libbake.so")

    def build_downstream_project(self, *cmake_options):
        shutil.copytree(SOURCE_DIRECTORY / "tests/package", "user")
        Path("user/my floor.obj").write_text("mtllib paint.mtl\n" + FLOOR_OBJ)
        Path("user/paint.mtl").write_text("newmtl paint\n")
        run_command("cmake", "-S", "user", "-B", "build", "-G", "Ninja", *cmake_options)
        run_command("cmake", "--build", "build", "--target", "user_c", "user_cpp")
        for program in ["build/user_c", "build/user_cpp"]:
            self.assertEqual(run_command(program), "1.000 0.050\n")
        self.assertEqual(self.read_info("build/baked/floor.prt.glb")["bands"], 2)
        self.assertIn("no work", run_command("cmake", "--build", "build", "--target", "user_c"))
        Path("user/paint.mtl").touch()
        self.assertEqual(re.findall(r"bake-\w+(?=: )", run_command("cmake", "--build", "build", "--target", "user_c")),
                         ["bake-prt"])

    def test_downstream_project_builds_with_find_package(self):
        self.build_downstream_project(f"-DCMAKE_PREFIX_PATH={self.prefix}")

    def test_downstream_project_builds_with_fetch_content(self):
        self.build_downstream_project(
            f"-DGIT_URL=file://{SOURCE_DIRECTORY}",
            "-DGIT_TAG=" + run_command("git", "-C", SOURCE_DIRECTORY, "rev-parse", "HEAD").strip())
        self.assertFalse(list(Path().glob("build/**/bake-view")))

    def test_pkg_config_flags_compile_and_exported_symbols_match_headers(self):
        process_environment = {
            **os.environ, "PKG_CONFIG_PATH": str(self.shared_library.parent / "pkgconfig"),
            "LD_LIBRARY_PATH": str(self.shared_library.parent)}
        flags = run_command("pkg-config", "--cflags", "--libs", "bake", env=process_environment).split()
        headers = list((self.prefix / "include/bake").iterdir())
        include_flags = [argument for header in headers for argument in ("-include", header)]
        for compiler in [("cc", "-std=c11"), ("cc", "-std=c23"), ("c++", "-x", "c++", "-std=c++11"),
                         ("c++", "-x", "c++", "-std=c++23")]:
            run_command(*compiler, "-Wall", "-Wpedantic", "-Werror", *include_flags,
                        SOURCE_DIRECTORY / "tests/package/user.c", *flags)
            self.assertEqual(run_command("./a.out", env=process_environment), "1.000 0.050\n")
        declared_symbols = set(re.findall(r"^BAKE_API [^(]*?(\w+)\(", "".join(map(Path.read_text, headers)), re.M))
        self.assertEqual(set(run_command("nm", "-D", "--defined-only", "-j", self.shared_library).split()),
                         declared_symbols)

    def test_package_has_dependencies_man_pages_and_bash_completion(self):
        for name in ["libembree", "libassimp", "libopenimageio", "libspng", "libglfw"]:
            self.assertIn(name, run_command("dpkg-deb", "--field", self.deb_path, "Depends"))
        executables = sorted((self.prefix / "bin").iterdir())
        self.assertEqual([path.name for path in executables], sorted(os.listdir(BUILD_DIRECTORY / "bin")))
        for executable in executables:
            man_page = subprocess.run(
                ["groff", "-man", "-ww", "-Tascii", "-P-cbou", self.prefix / f"share/man/man1/{executable.name}.1"],
                capture_output=True, text=True, check=True)
            self.assertEqual(man_page.stderr, "")
            self.assertIn("--threads N", man_page.stdout)
        script = self.prefix / "share/bash-completion/completions/bake-ibl"
        for arguments, expected in [("--tar x", "--target\n"), ("b --target", "bevy babylon\n")]:
            self.assertEqual(
                sorted(run_command("bash", "-c",
                                   f". {script}; _bake-ibl bake-ibl {arguments}; echo ${{COMPREPLY[*]}}").split()),
                sorted(expected.split()))

    def test_missing_image_module_is_an_error_for_environments_and_textures(self):
        shutil.copytree(self.prefix, "incomplete", ignore=shutil.ignore_patterns("libbake-image.so", "libbake-exr.so"))
        write_image("paint.tga", [[[1, 0, 0]]], "uint8")
        scene = write_gltf([{"mesh": 0}], {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                           textures=[{"source": 0}], images=[{"uri": "paint.tga"}])
        for tool, source, output in [("bake-sh", self.write_linear_environment(), "sky.json"),
                                     ("bake-prt", scene, "floor.glb")]:
            result = subprocess.run([f"incomplete/bin/{tool}", source, "-o", output], capture_output=True, text=True)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertIn("cannot load a module of bake", result.stderr)
            self.assertFalse(Path(output).exists())
            run_command(self.prefix / "bin" / tool, source, "-o", output)

    def test_installed_example_pipeline_renders_images(self):
        run_command("make", "-j2", "-f", self.prefix / "share/bake/examples/Makefile", "PATHS=16")
        self.assertGreater(read_image("out/example-room-split-sky.png").std(), 0.1)
