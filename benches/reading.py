#!/usr/bin/env python3
"""Prints the share of each job's processor time that is plain reading and parsing, for docs/performance.md.

usage: CARGO_PROFILE_RELEASE_STRIP=false CLIPWRIGHT_CORPUS=FOLDER benches/reading.py      It needs Linux's `perf`.
"""

import re
import subprocess
import tempfile
from pathlib import Path

from run import jobs
from timing import corpus, program

RUNS = 20
READING = re.compile(
    r"ufbx|serde_json::(de|read|raw)|serde_core::de|from_utf8|meshopt|png::(decoder|filter::\w*::?unfilter)|fdeflate::decompress"
    r"|formats::(fbx::read|bvh|gltf::(scan|json|accessor|animation|document|mesh|scene))|_copy_to_iter|filemap_read"
)


def main() -> None:
    files, clipwright = corpus(), program()
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder) / "perf.data"
        for job in (job for job in jobs(files, Path(folder), "") if job.peers):
            repeat = ["sh", "-c", f'for _ in $(seq {RUNS}); do "$@" --force >/dev/null; done', "sh", clipwright, *job.ours]
            subprocess.run(["perf", "record", "--quiet", "--output", samples, *repeat], check=True)
            script = ["perf", "script", "--input", samples, "--fields", "ip,sym"]
            symbols = subprocess.run(script, check=True, capture_output=True, text=True).stdout.splitlines()
            print(f"| {job.what} | {sum(bool(READING.search(line)) for line in symbols) / len(symbols):.0%} |")


if __name__ == "__main__":
    main()
