"""What a person does on the page, and what they see. Places are in the scenario's units."""

from headless_view import send_command, until


def rewind(page):
    """Put the launch at step 0 of a new run, paused, and both it and the page as they began."""
    assert send_command(page, 'leave')
    until(page, '!model.round.mine && !model.round.taken')
    assert send_command(page, 'pause', paused=True)
    assert send_command(page, 'undo')
    assert send_command(page, 'rate', rate=4)
    run = send_command(page, 'reset', seed=0)['result']
    # The state, the status and the scenario come on three topics, in any order.
    until(page, f'model.state.run === {run} && model.status.run === {run}')
    until(page, "model.status.phase === 'paused' && model.scene.arguments === ''")
    page.evaluate("""() => {
      model.update({ picked: null, seenOnly: false, error: null, tab: 'agent-view' });
      document.activeElement.blur();
      stage.camera.stop();
      stage.camera.scale = 0;
      stage.draw(0);
    }""")
    return page


def advance(page, steps):
    step = page.evaluate('model.state.step') + steps
    assert send_command(page, 'step', count=steps)
    until(page, f"model.state.step === {step} && model.status.phase === 'paused'")


def enter(page, key, text):
    """Type into a setting's box, and return the box."""
    page.click('[role=tab]:text("Tune")')
    box = page.locator(f'[id="setting-{key}"]')
    box.evaluate("(box) => (box.closest('details').open = true)")
    box.fill(text)
    box.press('Enter')
    return box


def drag(page, start, *places):
    """Drag through places in the window, and linger at each as a hand does."""
    page.mouse.move(*start)
    page.mouse.down()
    for place in places:
        page.mouse.move(*place)
        page.wait_for_timeout(200)
    page.mouse.up()


def start_game(page):
    page.click('[role=tab]:text("Play")')
    page.click('#start')
    until(page, "model.game && model.agentView && model.scene.strategy === 'manual'")
    until(page, "model.status.phase === 'paused' && model.state.step === 0")


def on_screen(page, x, y):
    """Return where a point is in the window."""
    left, top = page.evaluate(
        """([x, y]) => [
          stage.camera.screenX(x * model.scene.unit),
          stage.camera.screenY(y * model.scene.unit),
        ]""",
        [x, y],
    )
    box = page.locator('#stage').bounding_box()
    return box['x'] + left, box['y'] + top


def colour_at(page, x, y):
    """Return the stage's colour at a point."""
    return page.evaluate(
        """(point) => {
          stage.draw(performance.now() + 1000);
          const [x, y] = point.map((value) => value * model.scene.unit);
          const [from, { camera }] = [document.getElementById('stage'), stage];
          const probe = new OffscreenCanvas(1, 1).getContext('2d');
          probe.drawImage(from, -Math.round(camera.screenX(x)), -Math.round(camera.screenY(y)));
          const [red, green, blue] = probe.getImageData(0, 0, 1, 1).data;
          return '#' + ((red << 16) | (green << 8) | blue).toString(16).padStart(6, '0');
        }""",
        [x, y],
    )


def is_on_screen(page, selector):
    """Tell whether all of an element is within the window, as it is now scrolled."""
    box, window = page.locator(selector).bounding_box(), page.viewport_size
    return all(
        0 <= box[start] <= window[size] - box[size]
        for start, size in (('x', 'width'), ('y', 'height'))
    )


def is_uncovered(page, selector):
    """Tell whether an element is on the screen with nothing drawn over it."""
    return page.locator(selector).evaluate("""(element) => {
      const { left, top, width, height } = element.getBoundingClientRect();
      const at = (x, y) => document.elementFromPoint(left + x * width, top + y * height);
      const toast = document.getElementById('toast'); // which pointers pass through
      toast.style.pointerEvents = 'auto';
      const shares = [0.1, 0.5, 0.9];
      const free = shares.every((x) => shares.every((y) => element.contains(at(x, y))));
      toast.style.pointerEvents = '';
      return free;
    }""")


def too_small(page):
    """List the controls that are under 44 px, and the text that is under 13 px."""
    return page.evaluate("""() => {
      const shown = [...document.body.querySelectorAll('*')].filter((e) => e.checkVisibility());
      const controls = shown.filter((element) => {
        const { width, height } = element.getBoundingClientRect();
        return element.matches('button, select, input, summary') && Math.min(width, height) < 43.9;
      });
      const texts = shown.filter((element) => {
        const ofCanvas = element.getContext?.('2d').font.match(/[0-9.]+px/);
        return parseFloat(ofCanvas ?? getComputedStyle(element).fontSize) < 13;
      });
      return [...controls, ...texts].map((element) => element.outerHTML.slice(0, 60));
    }""")
