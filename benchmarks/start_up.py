"""CPU time of the first trial and of later starts, beside those of another checkout.

Run it with `./sheepdog exec python benchmarks/start_up.py OTHER`, where OTHER is a clone at the
commit to compare with. It leaves the compiled kernels of both checkouts as they are.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
SHEEPDOG = [str(ROOT / 'sheepdog')]
TRIAL = ['trial', 'paper', '--set', 'steps=1']
ANALYZE = ['analyze', str(ROOT / 'tools/test/released/bag')]
ROUNDS = 5


class Timed(NamedTuple):
    cpu: float
    output: bytes


def own_environment(**variables: str) -> dict[str, str]:
    """Leave out the search paths of `exec`, so that each checkout finds only its own code."""
    paths = 'PYTHONPATH', 'AMENT_PREFIX_PATH', 'LD_LIBRARY_PATH'
    return {name: value for name, value in os.environ.items() if name not in paths} | variables


def timed(checkout: Path, words: Sequence[str], **variables: str) -> Timed:
    """Run a command on one core, in an empty folder."""
    environment = own_environment(**variables)
    command = ['taskset', '-c', str(max(os.sched_getaffinity(0))), checkout / 'sheepdog', *words]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            raise SystemExit(f'failed in {checkout}: {" ".join(words)}')
        output.seek(0)
        results = Path(folder, 'out/trials.csv')
        text = results.read_bytes() if results.exists() else output.read()
    return Timed(usage.ru_utime + usage.ru_stime, text)


def side_by_side(other: Path, words: Sequence[str], **variables: str) -> list[Timed]:
    """Run a command here and in another checkout. They share a core, and so any change of load."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda it: timed(it, words, **variables), (ROOT, other.resolve())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('other', type=Path)
    other = parser.parse_args().other
    side_by_side(other, TRIAL)  # this does the set-up, and writes Python's bytecode
    print('CPU seconds       ours   other   ratio')
    with tempfile.TemporaryDirectory() as folder:
        for name, words, cache, rounds in (
            ('first trial', TRIAL, 'paper', 1),
            ('first collie', [*TRIAL, '--set', 'dog.strategy=collie'], 'collie', 1),
            ('later trial', TRIAL, 'paper', ROUNDS),
            ('later analyze', ANALYZE, 'paper', ROUNDS),
        ):
            variables = {'NUMBA_CACHE_DIR': f'{folder}/{cache}'}
            runs = zip(
                *(side_by_side(other, words, **variables) for _ in range(rounds)), strict=True
            )
            ours, theirs = (statistics.median(run.cpu for run in each) for each in runs)
            print(f'{name:<14}{ours:8.2f}{theirs:8.2f}{ours / theirs:8.2f}', flush=True)


if __name__ == '__main__':
    main()
