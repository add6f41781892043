// V8 offers no way to reseed Math.random, and every fork would repeat the template's sequence. This is the
// sfc32 generator, with 128 bits of state that each worker takes from the kernel.

const state = new Int32Array(new ArrayBuffer(16));

function next() {
  const sum = (state[0] + state[1] + state[3]++) | 0;
  state[0] = state[1] ^ (state[1] >>> 9);
  state[1] = state[2] + (state[2] << 3);
  state[2] = ((state[2] << 21) | (state[2] >>> 11)) + sum;
  return sum;
}

export function reseed() {
  host.fillRandom(state);
}

reseed();
Math.random = { random: () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53 }.random;
