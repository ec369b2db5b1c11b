// The ground, its grid and all that stands on it. Repainted only when the camera moves.

import { roundUp } from '../numbers.js';
import { stroke } from './pen.js';
import { shadedRelief } from './relief.js';

/** The spacing of the grid in the scenario's unit: a round number, 70 px or more. */
export const gridSpacing = ({ camera, scene }) => roundUp(70 / (camera.scale * scene.unit));

export class Background {
  #canvas = document.createElement('canvas');
  #painted = [];
  #relief = {};

  draw(view, landscape) {
    const { context, camera, theme } = view;
    const { x, y, scale, width, height, density } = camera;
    if (!landscape) return paintGround(view, null);
    const inputs = [x, y, scale, width, height, density, theme, landscape];
    if (inputs.some((input, index) => input !== this.#painted[index])) {
      this.#painted = inputs;
      this.#paint(view, landscape);
    }
    context.drawImage(
      this.#canvas,
      0,
      0,
      this.#canvas.width / density,
      this.#canvas.height / density,
    );
  }

  #paint(view, landscape) {
    const { theme, camera } = view;
    const { width, height } = view.context.canvas;
    const canvas = this.#canvas;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext('2d', { alpha: false });
    context.setTransform(camera.density, 0, 0, camera.density, 0, 0);
    const { ground } = landscape;
    if (this.#relief.ground !== ground || this.#relief.theme !== theme) {
      this.#relief = { ground, theme, image: ground && shadedRelief(ground, theme) };
    }
    paintGround({ ...view, context }, ground && this.#relief);
    paintSolids({ ...view, context }, landscape);
  }
}

function paintGround(view, relief) {
  const { context, camera, theme, scene } = view;
  context.fillStyle = theme.field;
  context.fillRect(0, 0, camera.width, camera.height);
  if (relief) {
    const [west, south, east, north] = relief.ground.bounds;
    const size = [(east - west) * camera.scale, (north - south) * camera.scale];
    context.drawImage(relief.image, camera.screenX(west), camera.screenY(north), ...size);
    return;
  }
  const spacing = gridSpacing(view) * scene.unit * camera.scale;
  context.fillStyle = theme.grid;
  for (let left = camera.screenX(0) % spacing; left < camera.width; left += spacing) {
    context.fillRect(Math.round(left), 0, 1, camera.height);
  }
  for (let top = camera.screenY(0) % spacing; top < camera.height; top += spacing) {
    context.fillRect(0, Math.round(top), camera.width, 1);
  }
}

function paintSolids({ context, camera, theme }, landscape) {
  const trace = (rings) => {
    context.beginPath();
    for (const ring of rings) {
      context.moveTo(camera.screenX(ring[0][0]), camera.screenY(ring[0][1]));
      for (const [x, y] of ring) context.lineTo(camera.screenX(x), camera.screenY(y));
      context.closePath();
    }
  };
  const flood = (colour) => {
    context.fillStyle = colour;
    context.fill('evenodd');
  };
  context.lineJoin = 'round';
  // The outline keeps a thin wall in sight at any zoom.
  for (const [name, colour] of [
    ['cliffs', 'cliff'],
    ['obstacles', 'rock'],
    ['fences', 'fence'],
  ]) {
    trace(landscape[name]);
    flood(theme[colour]);
    stroke(context, theme[colour], 1);
  }
  if (landscape.boundary.length) {
    trace(landscape.boundary);
    context.rect(0, 0, camera.width, camera.height);
    flood(theme.outside);
    trace(landscape.boundary);
    stroke(context, theme.fence, 2);
  }
}
