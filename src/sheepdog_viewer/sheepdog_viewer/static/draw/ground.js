// The height of the ground, from the grid that landscape.py sends.

import { clamp } from '../numbers.js';

const readers = new WeakMap();

/** Return a function from a place on the map to its height. The grid's edges go on for ever. */
export function heightReader(ground) {
  if (!readers.has(ground)) readers.set(ground, makeReader(ground));
  return readers.get(ground);
}

function makeReader({ heights, rows, columns, bounds: [west, south, east, north] }) {
  const bytes = Uint8Array.from(atob(heights), (byte) => byte.charCodeAt(0));
  const grid = new Float32Array(bytes.buffer);
  const [perX, perY] = [(columns - 1) / (east - west), (rows - 1) / (north - south)];
  return (mapX, mapY) => {
    const x = clamp((mapX - west) * perX, 0, columns - 1);
    const y = clamp((mapY - south) * perY, 0, rows - 1);
    const column = Math.min(Math.floor(x), columns - 2);
    const row = Math.min(Math.floor(y), rows - 2);
    const at = row * columns + column;
    const near = grid[at] + (x - column) * (grid[at + 1] - grid[at]);
    const far = grid[at + columns] + (x - column) * (grid[at + columns + 1] - grid[at + columns]);
    return near + (y - row) * (far - near);
  };
}
