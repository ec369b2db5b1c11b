"""How much faster than real time `pasture` runs on ROS while recording, with the view open.

    ./sheepdog exec python benchmarks/scale_launch.py [STEPS]

Headless Chromium draws without a GPU, on the same cores. By step 1000 the herd is packed closely.
"""

import sys
import tempfile
import time
from pathlib import Path

from sheepdog_core.loading import load_scenario

sys.path.insert(0, str(Path(__file__).parents[1] / 'tools'))
from headless_view import chromium, opened, send_command, served, until

SPELL = 300  # steps


def main() -> None:
    steps = int(sys.argv[1]) if sys.argv[1:] else 1200
    period = load_scenario('pasture').units.step
    with tempfile.TemporaryDirectory() as folder:
        words = ('scenario:=pasture', 'rate:=0', 'hold:=true', f'record:={folder}/bag')
        with (
            chromium() as browser,
            served('launch', *words, f'set:=steps={steps}') as launch,
            opened(browser, launch.url) as page,
        ):
            # The run may be far along by the time that the page has opened.
            send_command(page, 'reset', seed=0)
            until(page, f'model.state.run > 0 && model.state.step < {SPELL}')
            step, now = page.evaluate('model.state.step'), time.monotonic()
            while step < steps:
                until(page, f'model.state.step >= {min(step + SPELL, steps)}')
                before, then = step, now
                step, now = page.evaluate('model.state.step'), time.monotonic()
                rate = (step - before) / (now - then)
                print(f'steps {before} to {step}: {rate:.1f}/s, {rate * period:.1f} × real time')


if __name__ == '__main__':
    main()
