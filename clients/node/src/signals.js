"use strict";

const { aborted } = require("./failures.js");

// Calls share one listener on each signal, since Node warns of a leak at the eleventh.
/** @type {WeakMap<AbortSignal, Set<() => void>>} */
const watchers = new WeakMap();

/** @param {AbortSignal} signal */
function watchersOf(signal) {
  const known = watchers.get(signal);
  if (known) return known;
  /** @type {Set<() => void>} */
  const callbacks = new Set();
  watchers.set(signal, callbacks);
  signal.addEventListener("abort", () => callbacks.forEach((callback) => callback()), { once: true });
  return callbacks;
}

/**
 * @param {AbortSignal[]} signals
 * @param {() => void} callback runs once, and at once if a signal has already aborted
 * @returns {() => void} stops watching
 */
function onAbort(signals, callback) {
  const stop = () => signals.forEach((signal) => watchersOf(signal).delete(fire));
  const fire = () => {
    stop();
    callback();
  };
  if (signals.some((signal) => signal.aborted)) callback();
  else signals.forEach((signal) => watchersOf(signal).add(fire));
  return stop;
}

/**
 * Stops waiting for `promise` when a signal aborts.
 * @template T
 * @param {Promise<T>} promise
 * @param {AbortSignal[]} signals
 * @returns {Promise<T>}
 */
const unlessAborted = (promise, signals) =>
  new Promise((resolve, reject) => {
    promise.then(resolve, reject).finally(onAbort(signals, () => reject(aborted())));
  });

/**
 * @param {number} milliseconds
 * @param {AbortSignal[]} signals
 */
function pause(milliseconds, signals) {
  /** @type {NodeJS.Timeout} */
  let timer;
  const elapsed = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return unlessAborted(elapsed, signals).finally(() => clearTimeout(timer));
}

module.exports = { onAbort, pause, unlessAborted };
