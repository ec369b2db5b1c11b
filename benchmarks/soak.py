"""Memory over a long recorded launch with a page open, and what many launches leave behind.

Run it with `./sheepdog exec python benchmarks/soak.py [--steps N] [--sheep N] [--launches N]`.
"""

import argparse
import contextlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from start_up import SHEEPDOG

sys.path.insert(0, str(Path(__file__).parents[1] / 'tools'))
from headless_view import chromium

TIMEOUT = 3600  # seconds


def private_memory(launch: psutil.Process) -> dict[str, int]:
    with contextlib.suppress(psutil.Error):
        return {
            ' '.join(child.cmdline()).split()[2].rpartition('.')[2]: child.memory_full_info().uss
            for child in launch.children()
        }
    return {}


def long_launch(steps: int, sheep: int, folder: Path) -> None:
    log, summary = folder / 'log', folder / 'summary.json'
    words = [
        f'set:=steps={steps} sheep.count={sheep}',
        f'record:={folder}/bag',
        f'summary:={summary}',
    ]
    with log.open('w') as output, chromium() as browser:
        launch = psutil.Popen(
            [*SHEEPDOG, 'launch', 'rate:=0', *words], stdout=output, stderr=output
        )
        deadline, samples = time.monotonic() + TIMEOUT, []
        try:
            page = browser.new_page()
            while not summary.exists():
                if launch.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit(log.read_text())
                if page.url != 'about:blank':
                    samples.append(private_memory(launch))
                elif address := re.search(r'http://\S+', log.read_text()):
                    page.goto(address[0])
                page.wait_for_timeout(2000)
        finally:
            launch.terminate()
            launch.wait()
    print(f'Private MB through {steps:,} steps of {sheep} sheep')
    shares = (0.25, 0.5, 0.75, 0.99)
    print(f'{"":18}' + ''.join(f'{share:8.0%}' for share in shares))
    for name in samples[-1]:
        sizes = (samples[int(share * len(samples))][name] for share in shares)
        print(f'{name:18}' + ''.join(f'{size / 1e6:8.1f}' for size in sizes))


def many_launches(count: int, folder: Path) -> None:
    files_before = set(Path('/dev/shm').iterdir())
    left = []
    for number in range(count):
        words = ['rate:=0', 'set:=steps=20', f'record:={folder}/{number}']
        launch = psutil.Popen([*SHEEPDOG, 'launch', *words], stdout=subprocess.DEVNULL)
        children: set[psutil.Process] = set()
        while launch.poll() is None:
            with contextlib.suppress(psutil.Error):
                children.update(launch.children(recursive=True))
            time.sleep(0.2)
        if launch.returncode:
            raise SystemExit(f'launch {number} failed')
        left += [child for child in children if child.is_running()]
    files = set(Path('/dev/shm').iterdir()) - files_before
    print(f'{count} launches left {len(left)} processes and {len(files)} shared-memory files')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--steps', type=int, default=100_000)
    parser.add_argument('--sheep', type=int, default=5)
    parser.add_argument('--launches', type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.steps:
            long_launch(options.steps, options.sheep, Path(folder))
        many_launches(options.launches, Path(folder))


if __name__ == '__main__':
    main()
