// V8 times Atomics.waitAsync with a task of its own, which the event loop does not know of. A timer beside it
// keeps the job alive, and wakes the worker when that task is due.

import { clearTimeout, LONGEST_DELAY, setTimeout } from "./timers.js";

const { waitAsync } = Atomics;
const { min } = Math;

/**
 * @param {Promise<unknown>} waiting
 * @param {number} timeout
 */
async function stayAwake(waiting, timeout) {
  const timer = setTimeout(() => {}, min(timeout + 1, LONGEST_DELAY));
  await waiting;
  clearTimeout(timer);
}

Object.assign(Atomics, {
  /** @type {(array: any, index: number, value: any, timeout?: number) => ReturnType<typeof waitAsync>} */
  waitAsync(array, index, value, timeout) {
    const milliseconds = Number(timeout);
    const wait = waitAsync(array, index, value, milliseconds);
    if (wait.async && milliseconds < Infinity) stayAwake(wait.value, milliseconds);
    return wait;
  },
});
