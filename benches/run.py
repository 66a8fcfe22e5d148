#!/usr/bin/env python3
"""Times whole processes of clipwright beside headless Blender, in one run, and prints the ratios.

usage: CLIPWRIGHT_CORPUS=FOLDER benches/run.py [JOB...]
CLIPWRIGHT_BIN names a release build to use instead of building one. BLENDER_PYTHON names a Python that has `bpy`;
without it, one is installed under target/ (1 GB).
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
OUR_RUNS, PEER_RUNS = 15, 3

Command = list[str | Path]


@dataclass
class Job:
    name: str
    what: str
    ours: Command
    peer: Command | None = None
    before: Command | None = None


def measure(command: Command, runs: int, output: Path) -> tuple[float, float]:
    """The median seconds and the peak megabytes."""
    seconds, megabytes = [], 0.0
    for _ in range(runs):
        with output.open("w") as out, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=out, stderr=errors).pid, 0)
            seconds.append(time.perf_counter() - start)
            if status != 0:
                errors.seek(0)
                sys.exit(f"failed: {command}\n{output.read_text()[-2000:]}\n{errors.read()[-2000:]}")
        megabytes = max(megabytes, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    return statistics.median(seconds), megabytes


def release_build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=HERE.parent, check=True)
    return HERE.parent / "target/release/clipwright"


def blender_python() -> Path:
    python = HERE.parent / "target/bpy/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "bpy==5.0.*"], check=True)
    return python


def jobs(corpus: Path, scratch: Path) -> list[Job]:
    knight, human = corpus / "kaykit-adventurers/Knight.glb", corpus / "mesh2motion/human-male.glb"
    swordsman, walk = corpus / "swordsman/swordsman.glb", corpus / "ozz-pab/walk.fbx"
    library = corpus / "quaternius-ual/AnimationLibrary_Godot_Standard.gltf"
    out, report = scratch / "out.glb", scratch / "ours.json"
    return [
        Job("library", "46 library clips onto the Knight",
            ["add", knight, library, "--prefix", "new_", "-o", out],
            [HERE / "blender_add.py", knight, library, report, out]),
        Job("fbx", "One FBX onto human-male.glb",
            ["add", human, walk, "-o", out],
            [HERE / "blender_add.py", human, walk, report, out]),
        Job("sheet", "Default contact sheet of the Knight",
            ["sheet", f"{knight}::Walking_A", "-o", scratch / "out.png"],
            [HERE / "blender_sheet.py", knight, "Walking_A", scratch]),
        Job("contact", "shield-bash on the swordsman",
            ["contact", swordsman, "shield-bash", "--over", f"{library}::Idle_Loop", "-o", out]),
        Job("build", "The demo's recipe: two characters, sounds and the report",
            ["build", scratch / "demo/clipwright.toml"], before=["demo", scratch / "demo"]),
    ]


def main(wanted: list[str]) -> None:
    corpus = Path(os.environ.get("CLIPWRIGHT_CORPUS") or sys.exit(__doc__)).resolve()
    program = os.environ.get("CLIPWRIGHT_BIN") or release_build()
    python = os.environ.get("BLENDER_PYTHON") or blender_python()
    print("| Job | clipwright | Blender | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for job in jobs(corpus, scratch):
            if wanted and job.name not in wanted:
                continue
            if job.before:
                measure([program, *job.before], 1, scratch / "before.txt")
            ours, our_memory = measure([program, *job.ours, "--force", "--json"], OUR_RUNS, scratch / "ours.json")
            theirs = "| |"
            if job.peer:
                peer, peer_memory = measure([python, *job.peer], PEER_RUNS, scratch / "peer.txt")
                theirs = f"{peer:.2f} s, {peer_memory:.0f} MB | {peer / ours:.0f}× |"
            print(f"| {job.what} | {1000 * ours:.0f} ms, {our_memory:.0f} MB | {theirs}", flush=True)


main(sys.argv[1:])
