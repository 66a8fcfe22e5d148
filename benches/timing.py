"""What the benchmarks share: the program under test, and timing a whole process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Command = list[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        time_taken = f"{1000 * self.seconds:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"
        return f"{time_taken}, {self.megabytes:.0f} MB"


def measure(command: Command, runs: int, output: Path, worst_exit: int = 0,
            prepare: Callable[[int], object] = lambda _: None) -> Cost:
    """The median wall time and the peak resident memory. An exit over `worst_exit` ends the benchmark."""
    seconds, megabytes = [], 0.0
    for run in range(runs):
        prepare(run)
        if "-o" in command:
            # Some file systems flush a file to the disk when it replaces another.
            Path(command[command.index("-o") + 1]).unlink(missing_ok=True)
        with output.open("w") as out, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=errors).pid, 0)
            seconds.append(time.perf_counter() - start)
            if not 0 <= os.waitstatus_to_exitcode(status) <= worst_exit:
                errors.seek(0)
                sys.exit(f"failed: {command}\n{output.read_text()[-2000:]}\n{errors.read()[-2000:]}")
        megabytes = max(megabytes, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
    return Cost(statistics.median(seconds), megabytes)


def program() -> Path:
    """CLIPWRIGHT_BIN, or else a release build of this checkout."""
    if named := os.environ.get("CLIPWRIGHT_BIN"):
        return Path(named).resolve()
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    return ROOT / "target/release/clipwright"


def corpus() -> Path:
    return Path(os.environ.get("CLIPWRIGHT_CORPUS") or sys.exit("set CLIPWRIGHT_CORPUS to the corpus folder")).resolve()
