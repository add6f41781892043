import * as Fault from "tables:Fault";
import { lifecycle } from "../globals/lifecycle.js";
import { moduleNames } from "../modules/index.js";
import { apply, Error, errorText, exec, isPrototypeOf, weakMapGet, weakMapSet } from "./intrinsics.js";
import { job } from "./job.js";
import { show, warn } from "./log.js";

// V8's words for memory that it could not get. They count only where memory really was refused.
const REFUSAL = /allocation failed|could not allocate memory|Unable to grow instance memory|out of memory|Icu error/i;

const MOST_CAUSES = 4;
const MOST_REJECTIONS = 20;

let modules = moduleNames();

/** In the template, once the libraries are there. */
export const listModules = () => (modules = moduleNames());

/** @type {WeakMap<object, string>} */
const hints = new WeakMap();
/** @type {WeakMap<object, Site>} of the errors whose stack was read; `host.locate` is wrong about an overflow */
const innermostSites = new WeakMap();

/**
 * The hint is shown if the script does not catch the error.
 * @template {object} T
 * @param {T} error
 * @param {string} hint
 */
export function withHint(error, hint) {
  weakMapSet(hints, error, hint);
  return error;
}

/**
 * @param {any} value
 * @param {string} key
 */
function read(value, key) {
  try {
    return value[key];
  } catch {
    return undefined;
  }
}

/** @param {unknown} value */
export function isError(value) {
  const kind = host.kindOf(value);
  return kind === "error" || (kind === undefined && isPrototypeOf(Error.prototype, value));
}

/** @param {unknown} error */
function stackWithCauses(error) {
  const own = read(error, "stack");
  if (typeof own !== "string") return undefined;
  let stack = own;
  let cause = read(error, "cause");
  for (let count = 0; cause !== undefined && count < MOST_CAUSES; count++) {
    stack += `\nCaused by: ${show(isError(cause) ? read(cause, "stack") : cause)}`;
    cause = isError(cause) ? read(cause, "cause") : undefined;
  }
  return stack;
}

/** @param {unknown} thrown */
function detailsOf(thrown) {
  if (!isError(thrown)) return { name: undefined, message: show(thrown) || "An empty string was thrown." };
  const name = show(read(thrown, "name") ?? "Error");
  const message = show(read(thrown, "message") ?? "") || name;
  return { name, message, stack: stackWithCauses(thrown), hint: weakMapGet(hints, thrown) };
}

/**
 * @param {number} fault
 * @param {import("../code/reports.js").Details} details
 * @param {Site} [site]
 */
export function fail(fault, details, site) {
  lifecycle.flush();
  warnOfRejections();
  const surroundings = fault === Fault.runtime ? { tools: job.tools, globals: job.globals, modules } : undefined;
  host.fail(fault, host.code.describeFailure(details, site, surroundings));
}

/**
 * Ends the job with what the script threw and did not catch.
 * @param {unknown} thrown
 * @param {Site} [site] where it was thrown
 */
export function failWithThrown(thrown, site) {
  const details = detailsOf(thrown);
  const isRefusal = host.wasRefusedMemory() && isError(thrown) && exec(REFUSAL, details.message) !== null;
  if (isRefusal) return fail(Fault.memory, details, host.locate(thrown));
  try {
    lifecycle.observer?.exit(1);
  } catch {
    // The first exception is the one to report.
  }
  const made = isError(thrown) ? (weakMapGet(innermostSites, thrown) ?? host.locate(thrown)) : undefined;
  const rejected = lastRejection && lastRejection.reason === thrown ? lastRejection.site : undefined;
  const inferred = () =>
    isError(thrown) ? undefined : host.code.siteOfThrow(job.scriptName, typeof thrown, details.message);
  fail(Fault.runtime, details, made ?? site ?? inferred() ?? rejected);
}

/**
 * What `error.stack` is. A script's `Error.prepareStackTrace` gets copies of the call sites, and never V8's own.
 * @param {unknown} error
 * @param {any[]} callSites
 */
export function formatStack(error, callSites) {
  const prepare = read(Error, "prepareStackTrace");
  if (typeof prepare === "function") return apply(prepare, Error, [error, host.load("callSites").copy(callSites)]);
  let stack = "Error";
  try {
    stack = errorText(error);
  } catch {
    // The frames are still worth having.
  }
  for (let index = 0; index < callSites.length; index++) {
    const frame = callSites[index];
    const prefix = frame.isAsync() ? "async " : frame.isConstructor() ? "new " : "";
    /** @type {Site} */
    const site = [frame.getFileName(), frame.getPosition()];
    const line = host.code.describeFrame(site, frame.getFunctionName() ?? "", prefix);
    if (line && !weakMapGet(innermostSites, error)) weakMapSet(innermostSites, error, site);
    stack += line;
  }
  return stack;
}

/** @typedef {{ promise: unknown, reason: unknown, site: Site | undefined, next: Rejection | undefined }} Rejection */

/** @type {Rejection | undefined} the first of those that have no handler yet */
let unhandled;
/** @type {Rejection | undefined} */
let lastRejection;

/**
 * @param {unknown} promise that was rejected while it had no handler
 * @param {unknown} reason
 * @param {Site} [site]
 */
export function noteRejection(promise, reason, site) {
  const isPassedOn = lastRejection !== undefined && lastRejection.reason === reason && !site;
  lastRejection = { promise, reason, site: isPassedOn ? lastRejection?.site : site, next: undefined };
  if (!unhandled) return void (unhandled = lastRejection);
  let last = unhandled;
  let count = 1;
  for (; last.next; count++) last = last.next;
  if (count < MOST_REJECTIONS) last.next = lastRejection;
}

/** @param {unknown} promise that got a handler after it was rejected */
export function forgetRejection(promise) {
  if (unhandled && unhandled.promise === promise) unhandled = unhandled.next;
  for (let each = unhandled; each; each = each.next) {
    if (each.next && each.next.promise === promise) each.next = each.next.next;
  }
}

/** Gives the first that has no handler, and forgets them all. */
export function takeRejection() {
  const first = unhandled;
  unhandled = lastRejection = undefined;
  return first;
}

/** Only when the job ends is it certain that no handler will come. */
export function warnOfRejections() {
  let each = unhandled;
  for (unhandled = lastRejection = undefined; each; each = each.next) {
    const { reason } = each;
    warn(`Unhandled rejection: ${(isError(reason) && stackWithCauses(reason)) || show(reason)}`);
  }
}
