// `process.on("uncaughtException")` and `process.on("unhandledRejection")`.

import { lifecycle } from "../globals/lifecycle.js";
import { finishWithValue } from "./ending.js";
import { failWithThrown, takeRejection } from "./failures.js";
import { job } from "./job.js";

/**
 * @param {unknown} thrown which no caller caught
 * @param {Site} [site]
 */
export function failUnlessHandled(thrown, site) {
  const { observer } = lifecycle;
  if (!observer?.listensFor("uncaughtException") || host.wasRefusedMemory()) return failWithThrown(thrown, site);
  try {
    observer.emit("uncaughtException", thrown, "uncaughtException");
  } catch (again) {
    return failWithThrown(again);
  }
  // Main code that threw will never come to a value.
  if (job.isInMainCode) finishWithValue(undefined);
  job.isInMainCode = false;
}

/**
 * Call it when no microtask or tick is left.
 * @returns {boolean} whether a listener was told of any
 */
export function offerRejections() {
  const { observer } = lifecycle;
  if (!observer?.listensFor("unhandledRejection")) return false;
  const first = takeRejection();
  for (let each = first; each; each = each.next) observer.emit("unhandledRejection", each.reason, each.promise);
  return first !== undefined;
}
