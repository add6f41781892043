/** @type {Map<number, { due: number, run: () => void }>} */
const timers = new Map();
let lastId = 0;

Object.assign(globalThis, {
  /**
   * @param {(...values: unknown[]) => void} callback
   * @param {unknown[]} values
   */
  setTimeout(callback, delay = 0, ...values) {
    timers.set(++lastId, { due: host.now() + (Number(delay) || 0), run: () => callback(...values) });
    return lastId;
  },
  /** @param {number} id */
  clearTimeout: (id) => void timers.delete(id),
});

/** @returns {number} 0 after running a timer, else milliseconds until one is due; Infinity if there is none. */
export function runDueTimer() {
  if (timers.size === 0) return Infinity;
  const [id, { due, run }] = [...timers].reduce((first, other) => (other[1].due < first[1].due ? other : first));
  const remaining = due - host.now();
  if (remaining > 0) return remaining;
  timers.delete(id);
  run();
  return 0;
}

export function clearAllTimers() {
  timers.clear();
}
