"""Runs commands and measures their wall time and peak memory."""
import subprocess
import time
from pathlib import Path
from typing import NamedTuple


class Measurement(NamedTuple):
    seconds: float
    peak_megabytes: float


def capture_stdout(command: str | list[str], stdin_text: str = "") -> str:
    arguments = command.split() if isinstance(command, str) else command
    result = subprocess.run(arguments, input=stdin_text, capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed with exit status {result.returncode}:\n{result.stderr}")
    return result.stdout


def measure_single_run(command: str) -> Measurement:
    """`< FILE` in `command` redirects stdin."""
    arguments, stdin_path = command.split(), "/dev/null"
    if "<" in arguments:
        stdin_path = arguments.pop(arguments.index("<") + 1)
        arguments.remove("<")
    with open(stdin_path) as stdin, open("stdout", "w") as stdout:
        start = time.perf_counter()
        # GNU time measures the peak RSS, because a direct child's ru_maxrss includes this interpreter's before exec.
        subprocess.run(["time", "-f", "%M", "-o", "peak-rss", *arguments], stdin=stdin, stdout=stdout, check=True)
        seconds = time.perf_counter() - start
    if arguments[0] == "time-call":
        seconds = float(Path("stdout").read_text())
    return Measurement(seconds, int(Path("peak-rss").read_text()) / 1000)


def measure_command(command: str) -> Measurement:
    """Returns the fastest of up to 10 runs. No run starts after the first second."""
    start, measurements = time.perf_counter(), [measure_single_run(command)]
    while len(measurements) < 10 and time.perf_counter() - start < 1:
        measurements.append(measure_single_run(command))
    return min(measurements)
