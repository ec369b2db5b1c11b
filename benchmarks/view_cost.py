"""What the browser view costs: the time to draw a frame, the step rate, and memory.

    ./sheepdog exec python benchmarks/view_cost.py frames|rate|memory

Headless Chromium draws without a GPU, on the same cores as the launch.
"""

import argparse
import asyncio
import contextlib
import json
import statistics
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import aiohttp

sys.path.insert(0, str(Path(__file__).parents[1] / 'tools'))
from headless_view import Served, chromium, opened, send_command, served, until

ENDLESS = 'set:=steps=1000000000'
# Reading a pixel back makes the canvas finish all that it has put off.
DRAW_FRAMES = """async (panning) => {
  const probe = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const times = [];
  for (let frame = 0; frame < 100; frame++) {
    await new Promise(requestAnimationFrame);
    if (panning) stage.camera.pan(frame % 2 ? 1 : -1, 0);
    const start = performance.now();
    stage.draw(start);
    probe.drawImage(document.getElementById('stage'), 0, 0);
    probe.getImageData(0, 0, 1, 1);
    times.push(performance.now() - start);
  }
  return times;
}"""


def frames(_: argparse.Namespace) -> None:
    with (
        served('launch', 'scenario:=pasture', 'hold:=true') as launch,
        chromium() as browser,
        opened(browser, launch.url) as page,
    ):
        until(page, 'model.state.step > 50')
        send_command(page, 'pause', paused=True)
        sheep = page.evaluate('model.scene.sheep')
        for name, follow, picked, panning in (
            ('the whole arena', 'all', None, False),
            ("the dog's eyes", 'all', sheep, False),
            ('close on the herd', 'herd', sheep, False),
            ('close, and panning', 'free', sheep, True),
        ):
            page.evaluate('(news) => model.update(news)', {'follow': follow, 'picked': picked})
            until(page, 'model.agentView || model.picked === null')
            page.wait_for_timeout(2500)  # for the camera to settle
            times = sorted(page.evaluate(DRAW_FRAMES, panning))
            print(f'{sheep} sheep, {name}: median {times[50]:.1f} ms, 95% {times[95]:.1f} ms')


def wait_until_running(launch: Served) -> None:
    while 'step/s' not in launch.log.read_text():
        time.sleep(0.2)


def connect(session: aiohttp.ClientSession, url: str) -> Any:
    return session.ws_connect(f'{url}socket', origin=url.rstrip('/'))


async def glance(url: str, picked: int | None = None) -> tuple[float, int]:
    """Open a tab for one frame, and return the time and its step."""
    async with aiohttp.ClientSession() as session, connect(session, url) as tab:
        await tab.send_json({'command': 'pick', 'body': picked})
        while True:
            await tab.send_json({'command': 'next'})
            message = await tab.receive_bytes()
            news = json.loads(message[4 : 4 + struct.unpack_from('<I', message)[0]])
            if 'state' in news:
                return time.monotonic(), news['state']['step']


def rate(options: argparse.Namespace) -> None:
    """Take turns within one launch, so that each round has its own baseline."""
    # Playwright has an event loop of its own in this thread.
    words = ('launch', ENDLESS, f'rate:={options.rate}', f'scenario:={options.scenario}')
    with served(*words) as launch, chromium() as browser, ThreadPoolExecutor() as pool:

        def step_rate(*, suspended: bool = False) -> float:
            start, first = pool.submit(asyncio.run, glance(launch.url)).result()
            if suspended:
                launch.viewer.suspend()
            time.sleep(options.seconds)
            launch.viewer.resume()
            time.sleep(0.1)
            end, last = pool.submit(asyncio.run, glance(launch.url)).result()
            return (last - first) / (end - start)

        wait_until_running(launch)
        rounds = []
        for _ in range(options.rounds):
            rates = {'viewer suspended': step_rate(suspended=True), 'no tab': step_rate()}
            with opened(browser, launch.url) as page:
                page.wait_for_timeout(1000)
                rates['a tab'] = step_rate()
                page.click('#as-dog')
                until(page, 'model.agentView')
                rates["a tab with the dog's eyes"] = step_rate()
            time.sleep(0.5)
            rounds.append(rates)
    for name in rounds[0]:
        ratios = sorted(rates[name] / rates['no tab'] for rates in rounds)
        print(
            f'{name}: {statistics.median(rates[name] for rates in rounds):.0f} steps/s, '
            f'{statistics.median(ratios):.3f} of that with no tab '
            f'({ratios[0]:.2f} to {ratios[-1]:.2f})'
        )


def memory(options: argparse.Namespace) -> None:
    async def run(url: str, report: Any) -> None:
        report('before any tab')
        for _ in range(5):
            await glance(url, picked=30)
        report("after a tab with the dog's eyes")
        async with aiohttp.ClientSession() as session, contextlib.AsyncExitStack() as tabs:
            for _ in range(10):
                stuck = await tabs.enter_async_context(connect(session, url))
                await stuck.send_json({'command': 'next'})
            for _ in range(options.rounds):
                for _ in range(50):
                    _, step = await glance(url, picked=30)
                report(f'10 tabs stuck, 50 more opened and closed, step {step}')

    with served('launch', ENDLESS, 'rate:=0') as launch:

        def report(when: str) -> None:
            everyone = [launch.process, *launch.process.children()]
            viewer, total = (
                sum(process.memory_full_info().pss for process in processes) / 1e6
                for processes in ([launch.viewer], everyone)
            )
            print(f'{when}: viewer {viewer:.1f} MB, launch {total:.1f} MB (proportional)')

        wait_until_running(launch)
        asyncio.run(run(launch.url, report))


def main() -> None:
    measures = {measure.__name__: measure for measure in (frames, rate, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('measure', choices=measures)
    parser.add_argument('--rounds', type=int, default=5)
    parser.add_argument('--seconds', type=float, default=3.0, help='of each turn in a round')
    parser.add_argument('--rate', default='0', help='of the launch whose step rate is measured')
    parser.add_argument('--scenario', default='paper', help='of that launch')
    options = parser.parse_args()
    measures[options.measure](options)


if __name__ == '__main__':
    main()
