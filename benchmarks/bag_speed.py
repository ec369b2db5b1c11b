"""What recording costs a launch, and how `analyze` grows with a bag.

Run it with `./sheepdog exec python benchmarks/bag_speed.py [recording] [reading]`.
"""

import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from graph_speed import TIMEOUT
from start_up import SHEEPDOG

from sheepdog_lab.io.bags.gaps import is_step_topic
from sheepdog_lab.io.bags.reader import Bag
from sheepdog_lab.io.bags.records import stamp_in
from sheepdog_lab.io.bags.writer import BagWriter
from sheepdog_ros.graph import topics

ROUNDS = 5
RECORDING_CASES = {3: 3000, 30: 1500}  # sheep: steps
READING_STEPS, REPEATS = 1500, 10
STEP_OFFSET = 28  # in an encoded HerdState


def launch(folder: Path, sheep: int, steps: int, *words: str) -> float:
    """Return the step rate."""
    summary = folder / 'summary.json'
    changes = f'set:=sheep.count={sheep} steps={steps}'
    command = [*SHEEPDOG, 'launch', 'rate:=0', 'view:=false', f'summary:={summary}', changes]
    subprocess.run([*command, *words], capture_output=True, timeout=TIMEOUT, check=True)
    return json.loads(summary.read_text())['steps_per_second']


def analyze(bag: Path) -> tuple[float, float, int]:
    """Return the seconds of the whole command, its peak memory in MB, and the steps it found."""
    started = time.perf_counter()
    process = subprocess.Popen([*SHEEPDOG, 'analyze', '--json', bag], stdout=subprocess.PIPE)
    steps = json.load(process.stdout)['steps']
    usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started, usage.ru_maxrss / 1000, steps


def recording(folder: Path) -> None:
    print(f'{"sheep":>6}{"steps/s":>9}{"recorded":>10}{"cost":>7}   of each round')
    for sheep, steps in RECORDING_CASES.items():
        rates = [
            (launch(folder, sheep, steps), launch(folder, sheep, steps, f'record:={bag}'))
            for bag in (folder / f'{sheep}-{number}' for number in range(ROUNDS))
        ]
        plain, recorded = map(statistics.median, zip(*rates, strict=True))
        rounds = ', '.join(f'{1 - with_bag / without:.0%}' for without, with_bag in rates)
        print(f'{sheep:6}{plain:9.0f}{recorded:10.0f}{1 - recorded / plain:7.0%}   {rounds}')


def repeated(source: Path, target: Path) -> Path:
    """Write a bag whose run goes on for `REPEATS` times as long, by repeating its steps."""
    writer = BagWriter(target, {})
    with Bag(source) as bag:
        for lap in range(REPEATS):
            entries, shift = [], lap * (READING_STEPS + 1)
            for topic, received, data in bag.messages():
                message = bytearray(data)
                if topic.name == topics.STATE or is_step_topic(topic):
                    struct.pack_into(
                        '<iI', message, 4, *divmod(stamp_in(data) + shift * 10**8, 10**9)
                    )
                if topic.name == topics.STATE:
                    step = struct.unpack_from('<Q', data, STEP_OFFSET)[0] + shift
                    struct.pack_into('<Q', message, STEP_OFFSET, step)
                    if step % 8 == 0:  # as often as the recorder flushes
                        writer.write(entries)
                        writer.flush()
                        entries = []
                entries.append((received + shift * 10**9, received, topic, bytes(message)))
            writer.write(entries)
    writer.close()
    return target


def reading(folder: Path) -> None:
    launch(folder, 30, READING_STEPS, f'record:={folder / "short"}')
    print(f'{"steps":>6}{"bag, MB":>9}{"seconds":>9}{"against the first":>19}{"memory, MB":>12}')
    first = None
    for bag in (folder / 'short', repeated(folder / 'short', folder / 'long')):
        size = sum(path.stat().st_size for path in bag.iterdir()) / 1e6
        seconds, memory, steps = statistics.median_low(analyze(bag) for _ in range(ROUNDS))
        first = first or seconds
        print(f'{steps:6}{size:9.0f}{seconds:9.2f}{seconds / first:19.2f}{memory:12.0f}')


def main() -> None:
    for part in (recording, reading):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))


if __name__ == '__main__':
    main()
