#!/usr/bin/env python3
"""Times whole processes of clipwright beside its peers, in one run, and prints the table of docs/performance.md.

usage: CLIPWRIGHT_CORPUS=FOLDER benches/run.py [JOB...]
BLENDER_PYTHON names a Python that has `bpy`; without it, one is installed under target/ (1 GB).
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from timing import ROOT, Command, corpus, measure, program

PEERS = ROOT / "benches/peers"
OUR_RUNS, PEER_RUNS = 21, 5
GRAFTED = ["Idle", "Walking_A", "Walking_B", "Running_A", "Running_B", "Jump_Full_Short", "Block",
           "1H_Melee_Attack_Chop", "Hit_A", "Death_A"]
SPARES = [f"--ignore={prop}" for prop in ["1H_Sword_Offhand", "2H_Sword", "Badge_Shield", "Rectangle_Shield", "Spike_Shield"]]


@dataclass
class Job:
    name: str
    what: str
    ours: Command
    peers: dict[str, Command] = field(default_factory=dict)
    before: Command | None = None
    worst_exit: int = 0
    # Called before each run, with its number.
    prepare: Callable[[int], object] = lambda _: None
    runs: int = OUR_RUNS


def blender_python() -> Path:
    python = ROOT / "target/bpy/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parent.parent], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "bpy==5.0.*"], check=True)
    return python


def recipe(files: Path, scratch: Path) -> Path:
    library = f"{files}/quaternius-ual/AnimationLibrary_Godot_Standard.gltf"
    path = scratch / "clipwright.toml"
    path.write_text(f"""
        characters.hero = '{files}/swordsman/swordsman.glb'
        sounds.hit.from = ['demo/hit-take-1.wav', 'demo/hit-take-2.wav']
        [clips]
        idle = '{library}::Idle_Loop'
        walk = '{files}/ozz-pab/walk.fbx'
        run = '{files}/ozz-pab/run.fbx'
        back = {{ from = '{files}/ozz-pab/walk.fbx', reverse = true }}
        left = 'demo/moves.glb::left'
        right = {{ from = 'demo/moves.glb::left', mirror = true }}
        slash = '{library}::Sword_Attack'
        death = '{library}::Death01'
        shield-bash = {{ move = 'shield-bash', sound = 'hit' }}
    """)
    return path


def cast(files: Path, scratch: Path, speed: float = 1) -> Path:
    """Five characters with the library's 46 clips and five more. `speed` changes one of those."""
    path = scratch / "cast.toml"
    path.write_text(f"""
        output = 'cast'
        include = ['{files}/quaternius-ual/AnimationLibrary_Godot_Standard.gltf']
        [characters]
        swordsman = '{files}/swordsman/swordsman.glb'
        knight = {{ file = '{files}/kaykit-adventurers/Knight.glb', replace = true, ignore = {[spare.split("=")[1] for spare in SPARES]} }}
        man = '{files}/mesh2motion/human-male.glb'
        zombie = '{files}/mesh2motion/human-zombie.glb'
        adult = '{files}/rocketbox/Male_Adult_01.fbx'
        [clips]
        stroll = {{ from = '{files}/ozz-pab/walk.fbx', speed = {speed} }}
        retreat = {{ from = '{files}/ozz-pab/walk.fbx', reverse = true }}
        jog = '{files}/ozz-pab/jog.fbx'
        dash = '{files}/ozz-pab/run.fbx'
        mocap = '{files}/cmu-bvh/02_01.bvh'
    """)
    return path


def jobs(files: Path, scratch: Path, python: str | Path) -> list[Job]:
    knight, human = files / "kaykit-adventurers/Knight.glb", files / "mesh2motion/human-male.glb"
    packed = files / "kaykit-adventurers/derived/Knight.meshopt.glb"
    swordsman, walk = files / "swordsman/swordsman.glb", files / "ozz-pab/walk.fbx"
    library = files / "quaternius-ual/AnimationLibrary_Godot_Standard.gltf"
    out, report = scratch / "out.glb", scratch / "ours.json"
    props, armed = files / "kaykit-adventurers/props", scratch / "armed.glb"
    return [
        Job("library", "46 library clips onto the Knight",
            ["add", knight, library, "--prefix", "new_", "-o", out],
            {"Blender": [python, PEERS / "blender_add.py", knight, library, report, out]},
            # He holds all seven of his props at once, so checks fail. The file is written all the same.
            worst_exit=1),
        Job("fbx", "One FBX onto human-male.glb",
            ["add", human, walk, "-o", out],
            {"Blender": [python, PEERS / "blender_add.py", human, walk, report, out],
             "three.js `retargetClip`": ["node", PEERS / "three_add.mjs", human, walk, report, out]}),
        Job("compress", "46 library clips onto human-male.glb, compressed", ["add", human, library, "--compress", "-o", out]),
        Job("creature", "The fox's clips onto the horse",
            ["add", files / "mesh2motion/horse-animations.glb", files / "mesh2motion/fox-animations.glb", "--prefix", "new_", "-o", out],
            worst_exit=1),
        Job("graft", "Graft 10 clips into the meshopt Knight",
            ["graft", packed, *(f"{knight}::{clip}" for clip in GRAFTED), "--prefix", "new_", "-o", out],
            {"glTF-Transform": ["node", PEERS / "transform_graft.mjs", packed, knight, out, *GRAFTED]}),
        Job("sheet", "Default contact sheet of the Knight",
            ["sheet", f"{knight}::Walking_A", "-o", scratch / "out.png"],
            {"Blender Workbench": [python, PEERS / "blender_sheet.py", knight, "Walking_A", scratch]}),
        Job("contact", "`shield-bash` on the swordsman",
            ["contact", swordsman, "shield-bash", "--over", f"{library}::Idle_Loop", "-o", out]),
        Job("equip", "A sword and a shield onto human-male.glb",
            ["equip", human, f"{props}/sword_1handed.gltf=>rightHand", f"{props}/shield_round.gltf=>leftHand", "-o", out]),
        Job("reweight", "`reweight` the swordsman's sword", ["reweight", swordsman, "--prop", "rightHand", "-o", out]),
        Job("both-hands", "A walk with a staff in both hands",
            ["add", armed, f"{library}::Walk_Loop", "-o", out],
            before=["equip", human, f"{props}/staff.gltf=>bothHands", "-o", armed, "--force"]),
        Job("cape", "A sprint on the Knight, with his cape swinging",
            ["add", knight, f"{library}::Sprint_Loop", "--secondary", "swing", *SPARES, "-o", out]),
        *(Job(move, f"`{move}` between the swordsman and the Knight",
              ["contact", swordsman, move, "--with", knight, "--over", f"{library}::Idle_Loop", *SPARES, "-o", out])
          for move in ["shield-blow", "handshake", "high-five"]),
        Job("build", "A recipe: nine clips on the swordsman, sounds and the report",
            ["build", recipe(files, scratch)], before=["demo", scratch / "demo"],
            prepare=lambda _: shutil.rmtree(scratch / "build", ignore_errors=True)),
        Job("cast", "A recipe: five characters with 51 clips each", ["build", cast(files, scratch)], worst_exit=1,
            prepare=lambda _: shutil.rmtree(scratch / "cast", ignore_errors=True), runs=PEER_RUNS),
        Job("rebuild", "The same, after one clip has changed", ["build", cast(files, scratch)], worst_exit=1,
            prepare=lambda run: cast(files, scratch, 1.01 + run / 100)),
    ]


def main(wanted: list[str]) -> None:
    files, clipwright = corpus(), program()
    python = os.environ.get("BLENDER_PYTHON") or blender_python()
    if not (PEERS / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=PEERS, check=True)
    print("| Job | clipwright | Peer | Its cost | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for job in jobs(files, scratch, python):
            if wanted and job.name not in wanted:
                continue
            if job.before:
                measure([clipwright, *job.before], 1, scratch / "before.txt")
            ours = measure([clipwright, *job.ours, "--force", "--json"], job.runs, scratch / "ours.json", job.worst_exit,
                           job.prepare)
            for peer, command in job.peers.items():
                theirs = measure(command, PEER_RUNS, scratch / "peer.txt")
                print(f"| {job.what} | {ours} | {peer} | {theirs} | {theirs.seconds / ours.seconds:.0f}× |", flush=True)
            if not job.peers:
                print(f"| {job.what} | {ours} | | | |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
