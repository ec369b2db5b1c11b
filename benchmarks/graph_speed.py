"""Steps per second, time and memory of whole launches.

Run it with `./sheepdog exec python benchmarks/graph_speed.py [OTHER]`, where OTHER is a clone at a
commit to compare with. It needs an idle machine.
"""

import argparse
import contextlib
import json
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil
from start_up import ROOT, own_environment

TIMEOUT = 600  # seconds
CASES = {
    '30 sheep nodes': (5, 'set:=steps=600'),
    '100 sheep nodes': (1, 'set:=steps=200 sheep.count=100'),
    '50 sheep, a process each': (1, 'set:=steps=200 sheep.count=50', 'processes:=each'),
}


class Figures(NamedTuple):
    rate: float
    seconds: float
    cpu_seconds: float
    megabytes: float


def memory_of(launch: psutil.Process) -> int:
    """Return the proportional set size of a launch, which counts shared libraries once."""
    with contextlib.suppress(psutil.Error):
        return sum(p.memory_full_info().pss for p in [launch, *launch.children(recursive=True)])
    return 0


def cpu_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(checkout: Path, *words: str) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        summary, quiet = Path(folder, 'summary.json'), subprocess.DEVNULL
        command = [checkout / 'sheepdog', 'launch', 'rate:=0', f'summary:={summary}', *words]
        peak, started, cpu = 0, time.monotonic(), cpu_of_children()
        launch = psutil.Popen(command, stdout=quiet, stderr=quiet, env=own_environment())
        while launch.poll() is None and time.monotonic() < started + TIMEOUT:
            peak = max(peak, memory_of(launch))
            with contextlib.suppress(psutil.TimeoutExpired):
                launch.wait(2.0)
        if launch.poll() is None:
            launch.terminate()
        if launch.wait() != 0:
            raise SystemExit(f'failed in {checkout}: launch {" ".join(words)}')
        rate = json.loads(summary.read_text())['steps_per_second']
        return Figures(rate, time.monotonic() - started, cpu_of_children() - cpu, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('other', type=Path, nargs='?')
    other = parser.parse_args().other
    checkouts = {'ours': ROOT} | ({'other': other.resolve()} if other else {})
    for checkout in checkouts.values():
        measure(checkout, 'set:=steps=20')  # this compiles the kernels
    print(f'{"":32}{"steps/s":>9}{"seconds":>9}{"CPU":>9}{"MB":>9}')
    for name, (rounds, *words) in CASES.items():
        # They take turns, so that a change of load meets them alike.
        runs = [[measure(each, *words) for each in checkouts.values()] for _ in range(rounds)]
        for label, own in zip(checkouts, zip(*runs, strict=True), strict=True):
            medians = (statistics.median(column) for column in zip(*own, strict=True))
            print(f'{name:26}{label:6}' + ''.join(f'{each:9.1f}' for each in medians), flush=True)


if __name__ == '__main__':
    main()
