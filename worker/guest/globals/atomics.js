// V8 ends an Atomics.waitAsync with a task of its own, which knows nothing of the event loop or of jobs. A timer
// beside it keeps the job alive, and wakes the worker when that task is due.

import { clearTimeout, LONGEST_DELAY, setTimeout } from "./timers.js";

const { Number, Promise } = globalThis;
const { notify, waitAsync } = Atomics;
const { min } = Math;

/** @type {Record<number, { array: Int32Array, index: number }>} the waits of this job that are not over */
const waits = Object.create(null);
let lastNumber = 0;
let count = 0;

/**
 * @param {Int32Array} array
 * @param {number} index
 * @param {number} timeout
 * @param {Promise<unknown>} waiting
 * @param {(outcome: any) => void} resolve
 */
async function follow(array, index, timeout, waiting, resolve) {
  const number = ++lastNumber;
  waits[number] = { array, index };
  count++;
  const timer = timeout < Infinity ? setTimeout(() => {}, min(timeout + 1, LONGEST_DELAY)) : undefined;
  const outcome = await waiting;
  if (!(number in waits)) return;
  delete waits[number];
  count--;
  clearTimeout(timer);
  resolve(outcome);
}

/** The waits of an earlier job never settle, and no longer take a notification that is meant for another. */
export function abandonWaits() {
  if (count === 0) return;
  count = 0;
  for (const number in waits) {
    const { array, index } = waits[number];
    delete waits[number];
    notify(array, index);
  }
}

Object.assign(Atomics, {
  /** @type {(array: any, index: number, value: any, timeout?: number) => ReturnType<typeof waitAsync>} */
  waitAsync(array, index, value, timeout) {
    const position = +index;
    const milliseconds = Number(timeout);
    const wait = waitAsync(array, position, value, milliseconds);
    if (!wait.async) return wait;
    return { async: true, value: new Promise((resolve) => follow(array, position, milliseconds, wait.value, resolve)) };
  },
});
