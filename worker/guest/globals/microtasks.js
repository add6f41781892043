import { checkType, missingArgument } from "./errors.js";

/** @type {(thrown: unknown) => void} */
let uncaughtHandler = () => {};

/**
 * Says where an exception goes that has no caller to catch it: a microtask's, or an event listener's.
 * @param {(thrown: unknown) => void} handler
 */
export function onUncaught(handler) {
  uncaughtHandler = handler;
}

/** @param {() => void} callback */
export function queueMicrotask(callback) {
  checkType("callback", callback, "function");
  runAsMicrotask(callback);
}

/**
 * As if nothing had caught it, once the caller has returned.
 * @param {unknown} thrown
 */
export function reportError(thrown) {
  if (arguments.length === 0) throw missingArgument("error");
  runAsMicrotask(() => {
    throw thrown;
  });
}

/** @param {() => void} callback */
async function runAsMicrotask(callback) {
  // Unlike a call of `then`, this is beyond a script's reach.
  await undefined;
  try {
    callback();
  } catch (thrown) {
    uncaughtHandler(thrown);
  }
}
