"""Makes large inputs out of small ones. Each function writes under `scratch`.

Nothing large stays in memory, since a child process would count it in its own peak.
"""

import json
import random
import shutil
import struct
from array import array
from collections.abc import Iterable
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any

Gltf = dict[str, Any]


def copies(clip: Path, count: int, scratch: Path) -> list[str]:
    """As arguments that give each a name of its own."""
    files = (shutil.copyfile(clip, scratch / f"copy-{number}{clip.suffix}") for number in range(count))
    return [f"{file}=>{file.stem}" for file in files]


def read_bvh(bvh: Path) -> tuple[str, float, list[str]]:
    """The hierarchy, the seconds per frame, and the rows without the leading T-pose."""
    hierarchy, motion = bvh.read_text().split("MOTION")
    _, frame_time, _, *rows = motion.strip().splitlines()
    return hierarchy, float(frame_time.split(":")[1]), rows


def write_bvh(path: Path, hierarchy: str, frame_time: float, count: int, rows: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.write(f"{hierarchy}MOTION\nFrames: {count}\nFrame Time: {frame_time}\n")
        file.writelines(f"{row}\n" for row in islice(rows, count))
    return path


def take(bvh: Path, seconds: int, scratch: Path) -> Path:
    """The motion forward and backward, over and over, so that it never jumps."""
    hierarchy, frame_time, rows = read_bvh(bvh)
    there_and_back = cycle(rows + rows[-2:0:-1])
    return write_bvh(scratch / f"take-{seconds}.bvh", hierarchy, frame_time, round(seconds / frame_time), there_and_back)


def moves(bvh: Path, count: int, scratch: Path) -> Path:
    """Seconds of one take, each with its angles shifted in its own way."""
    folder, dice = scratch / f"moves-{count}", random.Random(1)
    folder.mkdir()
    hierarchy, frame_time, rows = read_bvh(bvh)
    frames = [[float(number) for number in row.split()] for row in rows[::4]]
    for number in range(count):
        shifts = [0.0] * 6 + [dice.uniform(-6, 6) for _ in frames[0][6:]]
        cut = frames[dice.randrange(len(frames) - 30):]
        shifted = (" ".join(f"{value + shift:.3f}" for value, shift in zip(frame, shifts)) for frame in cut)
        write_bvh(folder / f"move-{number}.bvh", hierarchy, 4 * frame_time, 30, shifted)
    return folder


def read_glb(glb: Path) -> tuple[Gltf, bytes]:
    data = glb.read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return json.loads(data[20:end]), data[end + 8:]


def write_glb(path: Path, gltf: Gltf, parts: Iterable[bytes]) -> Path:
    text, length = json.dumps(gltf).encode(), gltf["buffers"][0]["byteLength"]
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + length, len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", length, b"BIN\0"))
        file.writelines(parts)
    return path


def add_view(gltf: Gltf, length: int) -> int:
    buffer = gltf["buffers"][0]
    gltf["bufferViews"].append({"buffer": 0, "byteOffset": buffer["byteLength"], "byteLength": length})
    buffer["byteLength"] += length
    return len(gltf["bufferViews"]) - 1


def textures(glb: Path, megabytes: int, scratch: Path) -> Path:
    gltf, binary = read_glb(glb)
    gltf["buffers"][0]["byteLength"] = len(binary)
    image = b"\x89PNG\r\n\x1a\n".ljust(1_000_000, b"\x55")
    images = [{"bufferView": add_view(gltf, len(image)), "mimeType": "image/png"} for _ in range(megabytes)]
    gltf["images"] = gltf.get("images", []) + images
    return write_glb(scratch / f"textures-{megabytes}.glb", gltf, [binary] + [image] * megabytes)


def mesh(glb: Path, vertices: int, scratch: Path) -> Path:
    """The first primitive many times over, each copy a little to one side, so that no vertex repeats."""
    gltf, binary = read_glb(glb)
    gltf["buffers"][0]["byteLength"] = len(binary)
    primitives = gltf["meshes"][0]["primitives"]
    accessor = gltf["accessors"][primitives[0]["attributes"]["POSITION"]]
    view = gltf["bufferViews"][accessor["bufferView"]]
    start, stride = view.get("byteOffset", 0) + accessor.get("byteOffset", 0), view.get("byteStride", 12)
    points = [struct.unpack_from("<3f", binary, start + stride * at) for at in range(accessor["count"])]
    count = -(-vertices // len(points)) - 1
    for _ in range(count):
        gltf["accessors"].append({**accessor, "bufferView": add_view(gltf, 12 * len(points)), "byteOffset": 0})
        attributes = {**primitives[0]["attributes"], "POSITION": len(gltf["accessors"]) - 1}
        primitives.append({**primitives[0], "attributes": attributes})
    step = 0.002 * (accessor["max"][0] - accessor["min"][0]) / count
    moved = (array("f", chain.from_iterable((x + step * (copy + 1), y, z) for x, y, z in points)).tobytes()
             for copy in range(count))
    return write_glb(scratch / f"mesh-{vertices}.glb", gltf, chain([binary], moved))
