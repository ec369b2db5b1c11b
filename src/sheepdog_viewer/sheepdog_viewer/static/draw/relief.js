// A picture of the hills: coloured by height, lit from the north-west, with contour lines.

import { heightReader } from './ground.js';
import { clamp } from '../numbers.js';

const SIZE = 1024; // px along the longer side
const CONTOURS = 10;

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export function shadedRelief(ground, theme) {
  const [west, south, east, north] = ground.bounds;
  const pixel = Math.max(east - west, north - south) / SIZE;
  const [width, height] = [east - west, north - south].map((side) => Math.ceil(side / pixel) + 1);
  const heightAt = heightReader(ground);
  const heights = new Float32Array(width * height).map((_, at) =>
    heightAt(west + (at % width) * pixel, north - Math.floor(at / width) * pixel),
  );
  const highest = heights.reduce((a, b) => Math.max(a, b)) || 1;
  const [low, high] = [channels(theme.lowland), channels(theme.highland)];
  const image = new ImageData(width, height);
  for (let at = 0; at < heights.length; at++) {
    const sideways = at % width ? heights[at] - heights[at - 1] : 0;
    const downwards = at >= width ? heights[at] - heights[at - width] : 0;
    const level = (heights[at] / highest) * CONTOURS;
    const levelsPerPixel = (Math.hypot(sideways, downwards) / highest) * CONTOURS;
    const line = Math.max(0, 1 - Math.abs(level - Math.round(level)) / levelsPerPixel) || 0;
    const light = 1 + clamp((0.2 * (sideways + downwards)) / pixel, -0.2, 0.08) - 0.1 * line;
    for (let channel = 0; channel < 3; channel++) {
      const tint = low[channel] + ((high[channel] - low[channel]) * level) / CONTOURS;
      image.data[4 * at + channel] = tint * light;
    }
    image.data[4 * at + 3] = 255;
  }
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d').putImageData(image, 0, 0);
  return canvas;
}
