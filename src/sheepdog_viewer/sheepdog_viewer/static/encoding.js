// Reads what web/encoding.py writes.

const COLUMNS = ['x', 'y', 'heading', 'vx', 'vy'];

export function decode(buffer) {
  const length = new DataView(buffer).getUint32(0, true);
  const data = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  if (data.state) {
    const numbers = new Float64Array(buffer, 4 + length);
    const count = (data.state.count = numbers.length / COLUMNS.length);
    COLUMNS.forEach((name, index) => {
      data.state[name] = numbers.subarray(index * count, (index + 1) * count);
    });
  }
  return data;
}
