// Strokes that the layers share. Each layer gets a `view` from stage.js, and draws in CSS pixels.

export const TURN = 2 * Math.PI;

export function circle(context, x, y, radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, TURN);
}

export function polyline(context, points) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

/** Add a line to the path, with a gap at each point that is unknown. */
export function lineThrough(context, points) {
  let joined = false;
  for (const [x, y] of points) {
    const known = !Number.isNaN(x + y);
    if (known) context[joined ? 'lineTo' : 'moveTo'](x, y);
    joined = known;
  }
}

export function fill(context, colour, opacity = 1) {
  context.fillStyle = colour;
  context.globalAlpha = opacity;
  context.fill();
  context.globalAlpha = 1;
}

export function stroke(context, colour, width, { opacity = 1, dash = [] } = {}) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity });
  context.setLineDash(dash);
  context.stroke();
  context.setLineDash([]);
  context.globalAlpha = 1;
}

/** Write with a halo, so that the text reads over anything. */
export function label({ context, theme }, text, x, y, align = 'center', colour = theme.ink) {
  context.font = `600 12px ${theme.font}`;
  Object.assign(context, { textAlign: align, textBaseline: 'middle', lineJoin: 'round' });
  Object.assign(context, { strokeStyle: theme.field, lineWidth: 4, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

export function placeOf({ camera, poses }, body) {
  return [camera.screenX(poses.x[body]), camera.screenY(poses.y[body])];
}
