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
globalThis.queueMicrotask = (callback) => void Promise.resolve().then(callback).catch(uncaughtHandler);
