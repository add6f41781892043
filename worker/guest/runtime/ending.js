// When a job ends well. One with a value ends at once. One without runs on until nothing is pending, as in Node.

import * as Fault from "tables:Fault";
import { inspect } from "../globals/inspect.js";
import { lifecycle } from "../globals/lifecycle.js";
import { hasTicks } from "../globals/ticks.js";
import { hasCompletions, isTimerHandle, pendingTimers, runCompletion } from "../globals/timers.js";
import { isEventSource } from "../modules/index.js";
import { encode, Excess } from "./encode.js";
import { fail, failWithThrown, warnOfRejections } from "./failures.js";
import { includes } from "./intrinsics.js";
import { job } from "./job.js";
import { warn } from "./log.js";
import { countOpenCalls } from "./tools.js";

/** @typedef {(pending: string) => string} Warning given what is dropped, if anything. Empty for no warning. */

/** @type {Warning} */
const WITH_VALUE = (pending) =>
  pending && `The job ended with its value, and dropped ${pending}. Await what must finish.`;
/** @type {Warning} */
const ON_EXIT = (pending) => pending && `process.exit ended the job, and dropped ${pending}.`;
/** @type {Warning} */
const AT_LIMIT = (pending) =>
  pending && `The job reached its time limit, and dropped ${pending}. Clear or unref a timer that need not run.`;
/** @type {Warning} */
const WHILE_BUSY = (pending) => WITH_VALUE(`promise callbacks that were still running${pending && `, and ${pending}`}`);

/** How many links of each chain of promises may still run once the value is ready. */
const MICROTASK_ROUNDS = 100;
/** And how many callbacks of file operations. */
const MOST_COMPLETIONS = 1000;

let mayLeaveMicrotasks = false;
let completionsLeft = 0;
/** The script is done and has no value. */
let isRunningOn = false;
/** @type {string | undefined} the JSON of a value that waits for microtasks, ticks and the callbacks of file operations */
let heldValue;
let hasAnnouncedEnd = false;

/** @param {string} code of the job that starts, once it is compiled */
export function resetEnding(code) {
  // Other jobs are spared the cost of looking. A lone function's own promise is awaited, and a session's job may call
  // the functions of earlier ones.
  const hasAsync = includes(code, "async", job.isLoneFunction ? 1 : 0);
  mayLeaveMicrotasks = job.turn > 0 || hasAsync || includes(code, "then") || includes(code, "Microtask");
  isRunningOn = hasAnnouncedEnd = false;
  heldValue = undefined;
}

/** @type {(list: string, count: number, noun: string) => string} */
const withCount = (list, count, noun) =>
  count === 0 ? list : `${list}${list && " and "}${count} pending ${noun}${count > 1 ? "s" : ""}`;

const isAnythingPending = () => pendingTimers.timeouts + pendingTimers.immediates + countOpenCalls() > 0;

/**
 * @param {string} json
 * @param {Warning} warningFor
 */
function end(json, warningFor) {
  const { timeouts, immediates } = pendingTimers;
  const calls = countOpenCalls();
  const status = lifecycle.observer?.exit();
  // The supervisor names the calls that have no answer yet. Only the worker knows of an answer that it has not read.
  const warning = warningFor(
    withCount(withCount(withCount("", timeouts, "timer"), immediates, "callback"), calls, "call"),
  );
  lifecycle.flush();
  if (warning) warn(warning);
  if (status) return fail(Fault.runtime, { message: `The script exited with status ${status}.` });
  warnOfRejections();
  host.succeed(json);
}

lifecycle.exit = () => end("null", ON_EXIT);

/**
 * A script that ends in `setTimeout(...)` or `stream.on(...)` has started something, and means no value by it.
 * @param {unknown} value
 */
const isNoValue = (value) => value === undefined || isTimerHandle(value) || isEventSource(value);

function cutMicrotasksOff() {
  try {
    end(/** @type {string} */ (heldValue), WHILE_BUSY);
  } catch (thrown) {
    failWithThrown(thrown);
  }
}

/**
 * An async function that nothing awaits may be a few microtasks away from a call. To end now would drop that unseen.
 * @param {string} json
 */
function endAfterThisTurn(json) {
  if (!mayLeaveMicrotasks && !hasTicks() && !hasCompletions()) return end(json, WITH_VALUE);
  heldValue = json;
  completionsLeft = MOST_COMPLETIONS;
  host.watchMicrotasks(MICROTASK_ROUNDS, cutMicrotasksOff);
}

/** @param {string} json the value of a job in another language, which has seen to its own pending work */
export const finishWithJson = (json) => end(json, WITH_VALUE);

/** @param {unknown} value what the script came to */
export function finishWithValue(value) {
  if (isNoValue(value)) return void (isRunningOn = true);
  if (job.showsValue) value = inspect(value);
  if (typeof value === "function") warn("The value is a function, which becomes null. Call it to get its result.");
  const maxDepth = host.limit("depth");
  const json = encode(value, { root: "result", maxBytes: host.limit("resultBytes"), maxDepth });
  if (typeof json === "string") return endAfterThisTurn(json);
  const tooDeep = {
    message: `The result is nested too deep: the limit is ${maxDepth} levels.`,
    hint: `Flatten it. The operator sets this limit with input.max_depth (now ${maxDepth}).`,
  };
  fail(Fault.outputTooLarge, json === Excess.depth ? tooDeep : {});
}

/**
 * Call it when no microtask or tick is left.
 * @returns {boolean} whether it did anything
 */
export function endIfDone() {
  if (heldValue !== undefined) {
    if (hasCompletions() && completionsLeft-- > 0) runCompletion();
    else end(heldValue, WITH_VALUE);
    return true;
  }
  if (!isRunningOn) return false;
  if (isAnythingPending()) return (hasAnnouncedEnd = false);
  // What a listener of `beforeExit` starts must get its turn.
  hasAnnouncedEnd = !hasAnnouncedEnd && lifecycle.observer?.listensFor("beforeExit") === true;
  if (hasAnnouncedEnd) lifecycle.observer?.beforeExit();
  else end("null", WITH_VALUE);
  return true;
}

/** Whether the job would end well if its time ran out while the worker sleeps. */
export const mayEndAtLimit = () => isRunningOn;

export const endAtLimit = () => end("null", AT_LIMIT);
