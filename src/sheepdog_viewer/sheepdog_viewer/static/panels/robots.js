// Each robot's link, battery and state, the camera's picture, and the emergency stop.

import { byId, element, setText, show } from '../dom.js';

// In milliseconds: while pictures come, and while none does.
const PICTURE_INTERVAL = 200;
const RETRY_INTERVAL = 1000;

export function setUpRobots(model, link) {
  setUpPicture(model);
  // On pressing, not on releasing: a hurried finger slides, and that is no click.
  byId('stop').onpointerdown = () => link.command('stop');
  byId('stop').onclick = (event) => event.detail === 0 && link.command('stop');

  model.on('status', () => {
    show('robots', model.offers('stop'));
    document.body.classList.toggle('robots', model.offers('stop'));
  });
  model.on('fleet connected', () => {
    const { fleet, connected } = model;
    if (!fleet) return;
    const known = connected && !fleet.silent;
    const state = fleet.state + (fleet.reason ? `: ${fleet.reason}` : '');
    setText(
      'fleet-state',
      known ? state : 'The bridge is not answering, so this stop may not reach the robots',
    );
    byId('fleet').replaceChildren(...(known ? fleet.robots.flatMap(rowsFor) : []));
  });
}

function setUpPicture(model) {
  const button = byId('picture');
  const picture = button.firstElementChild;
  const next = (shown) => {
    show('picture', shown);
    setTimeout(ask, shown ? PICTURE_INTERVAL : RETRY_INTERVAL);
  };
  const ask = () => {
    if (model.connected && model.fleet && !document.hidden) {
      picture.src = `camera.jpg?${Date.now()}`;
    } else next(false);
  };
  picture.onload = () => next(true);
  picture.onerror = () => next(false);
  button.onclick = () => (button.ariaPressed = String(button.ariaPressed !== 'true'));
  addEventListener('keydown', ({ key }) => key === 'Escape' && (button.ariaPressed = 'false'));
  next(false);
}

function rowsFor({ name, linked, delivery, battery, armed, fault }) {
  const cell = (text, className = '') => element('td', { className }, text);
  const link = delivery === null ? 'up' : `${Math.round(100 * delivery)}%`;
  const row = element(
    'tr',
    {},
    cell(name),
    linked ? cell(link) : cell('lost', 'bad'),
    cell(battery === null ? '–' : `${battery.toFixed(2)} V`),
    cell(armed ? 'armed' : 'disarmed', fault ? 'bad' : ''),
  );
  const note = element('tr', {}, element('td', { className: 'fault', colSpan: 4 }, fault));
  return fault ? [row, note] : [row];
}
