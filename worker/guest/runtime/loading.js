// What worker/template/library_loader.cc calls, in the template.

import { onUncaught } from "../globals/microtasks.js";
import { runTicks } from "../globals/ticks.js";
import { clearAllTimers, runDueTimer } from "../globals/timers.js";
import { defineLibrary, isPrivate, languageOf, loadLibrary } from "../modules/libraries.js";
import { isError, takeRejection } from "./failures.js";
import { importMeta, importStatically, require } from "./imports.js";
import { realm } from "./intrinsics.js";
import { language, startLanguage, warmUpLanguage } from "./language.js";
import { show } from "./log.js";
import { failUnlessHandled } from "./uncaught.js";

/** @typedef {number | string} Progress milliseconds until `continueLoading` is due, DONE, or why it failed */
const DONE = -1;

// A library may think that a callback is on its way, so those that are due this soon still run.
const SETTLING_MS = 20;

const SCRIPT_NAME = "script (warm-up)";
const STRICT = '"use strict";';

/** @type {string | undefined} */
let failure;
let isPending = false;
/** @type {number | undefined} */
let settledBy;

/** @param {unknown} thrown */
function noteFailure(thrown) {
  failure ??= isError(thrown) ? String(thrown) : `it threw ${show(thrown)}`;
}

/**
 * @param {() => unknown} action
 * @returns {Progress}
 */
function begin(action) {
  onUncaught(noteFailure);
  isPending = true;
  settledBy = undefined;
  (async () => action())().then(() => (isPending = false), noteFailure);
  return 0;
}

/**
 * @param {string} name
 * @param {unknown} content
 * @returns {Progress}
 */
export function addLibrary(name, content) {
  /** @param {string} other */
  const requireAny = (other) => (isPrivate(other) ? loadLibrary(other) : undefined) ?? require(other);
  try {
    defineLibrary(name, content, requireAny);
    return DONE;
  } catch (thrown) {
    return String(thrown);
  }
}

/** @param {string} name */
export const beginLibrary = (name) =>
  begin(() => {
    const added = languageOf(name);
    return added && startLanguage(added);
  });

/**
 * The warm-up may take any shape that a job's code can. It is strict, so that no slip leaves a global behind.
 * @param {string} code
 * @param {string} path whose extension may say that it is in the profile's language
 * @returns {Progress}
 */
export function beginWarmup(code, path) {
  const own = language;
  if (own?.fenceLabels.some((label) => path.endsWith(`.${label}`))) return begin(() => warmUpLanguage(own, code));
  const script = host.code.asScript(SCRIPT_NAME, code, { tools: [] });
  if (script.body === undefined) {
    const { line, message } = JSON.parse(script.failure);
    return `line ${line}: SyntaxError: ${message}`;
  }
  const compiled = host.compile(STRICT + script.body, SCRIPT_NAME);
  if (typeof compiled !== "function") return String(compiled[0]);
  const { module } = /** @type {any} */ (realm);
  const { exports } = module;
  return begin(async () => {
    await compiled().call(realm, { data: undefined, import: importStatically, meta: importMeta });
    module.exports = exports;
    for (const key of Object.keys(exports)) delete exports[key];
  });
}

/**
 * Called whenever no microtask is left.
 * @returns {Progress}
 */
export function continueLoading() {
  let sleep = 0;
  try {
    if (!failure && !runTicks()) sleep = runDueTimer();
  } catch (thrown) {
    noteFailure(thrown);
  }
  if (failure) return failure;
  if (isPending && sleep < Infinity) return sleep;
  settledBy ??= host.now() + SETTLING_MS;
  if (host.now() + sleep < settledBy) return sleep;

  clearAllTimers();
  onUncaught(failUnlessHandled);
  const rejection = takeRejection();
  if (rejection) noteFailure(rejection.reason);
  return failure ?? (isPending ? "it awaits a promise that nothing can settle" : DONE);
}
