// The queue of process.nextTick. It is emptied after the script, after each timer, and once no microtask is left.

import { checkType } from "./errors.js";

const { apply } = Reflect;

/** @typedef {{ callback: Function, values: unknown[], context: unknown, next: Tick | undefined }} Tick */

/** @type {Tick | undefined} */
let first;
/** @type {Tick | undefined} */
let last;

/** @type {(callback: Function, ...values: unknown[]) => void} */
export function nextTick(callback, ...values) {
  checkType("callback", callback, "function");
  const tick = { callback, values, context: host.asyncContext(), next: undefined };
  if (first && last) last.next = tick;
  else first = tick;
  last = tick;
}

export const hasTicks = () => first !== undefined;

/** Says whether there were any. An exception goes to the caller, and leaves the rest queued. */
export function runTicks() {
  if (!first) return false;
  while (first) {
    const { callback, values, context, next } = /** @type {Tick} */ (first);
    first = next;
    host.setAsyncContext(context);
    apply(callback, undefined, values);
  }
  clearTicks();
  return true;
}

export function clearTicks() {
  first = last = undefined;
  host.setAsyncContext(undefined);
}
