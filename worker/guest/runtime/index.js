// What worker/job/ calls. An exception that escapes from here comes back to `failWithThrown`, with the place
// where V8 saw it thrown.

import * as Fault from "tables:Fault";
import "./intrinsics.js";
import { prepareGlobalsForJob } from "../globals/index.js";
import { lifecycle } from "../globals/lifecycle.js";
import { onUncaught } from "../globals/microtasks.js";
import { setRegion } from "../globals/region.js";
import { runTicks } from "../globals/ticks.js";
import { clearAllTimers, runDueTimer } from "../globals/timers.js";
import { compile } from "./compile.js";
import { decode } from "./decode.js";
import { endIfDone, finishWithValue, resetEnding } from "./ending.js";
import { fail, failWithThrown, listModules } from "./failures.js";
import { define, deleteProperty, keys, parse, realm, stringify, TypeError } from "./intrinsics.js";
import { job } from "./job.js";
import { language, runInLanguage } from "./language.js";
import { reportStatus } from "./log.js";
import { forgetNetworkCalls } from "./network.js";
import { forgetDeclared, isDeclared } from "./session.js";
import { countOpenCalls, installTools, removeTools } from "./tools.js";
import { failUnlessHandled, offerRejections } from "./uncaught.js";

export { startLibrariesInWorker } from "../modules/libraries.js";
export { endAtLimit, mayEndAtLimit } from "./ending.js";
export { forgetRejection, formatStack, noteRejection } from "./failures.js";
export { importDynamically } from "./imports.js";
export { warmUpWorker } from "./language.js";
export { addLibrary, beginLibrary, beginWarmup, continueLoading } from "./loading.js";
export { settleNetworkCall } from "./network.js";
export { reseed } from "./random.js";
export { settleCall } from "./tools.js";
export { failUnlessHandled as failWithThrown } from "./uncaught.js";

onUncaught(failUnlessHandled);
define(realm, "reportStatus", reportStatus);
define(realm, "data", undefined);

/** In the template, before any warm-up job: JSON that says what a script will find. */
export function describeProfile() {
  if (language) return stringify(language.describe());
  return stringify({ globals: Object.getOwnPropertyNames(realm).sort(), libraries: listModules() });
}

/** @param {Record<string, unknown>} globals */
function installGlobals(globals) {
  job.globals = keys(globals);
  for (let index = 0; index < job.globals.length; index++) {
    const name = job.globals[index];
    forgetDeclared(name);
    if (!define(realm, name, globals[name])) throw new TypeError(`globals.${name} is a constant of JavaScript.`);
  }
}

/** A job's inputs are its own, and the next job must not find them. */
function removeInputs() {
  for (let index = 0; index < job.globals.length; index++) {
    if (!isDeclared(job.globals[index])) deleteProperty(realm, job.globals[index]);
  }
  job.globals = [];
  removeTools();
}

/** Before each job of a session. */
export function beginTurn() {
  job.scriptName = `script-${++job.turn}.js`;
  clearAllTimers();
  forgetNetworkCalls();
}

/**
 * Each text is JSON, or empty where the client sent none.
 * @param {string} codeJson
 * @param {string} optionsJson
 * @param {string} globalsJson
 * @param {JsonFacts} globalsFacts
 * @param {string} dataJson
 * @param {JsonFacts} dataFacts
 */
export function startJob(codeJson, optionsJson, globalsJson, globalsFacts, dataJson, dataFacts) {
  /** @type {JobOptions} */
  const options = {
    language: undefined,
    form: undefined,
    tools: [],
    env: undefined,
    timeZone: undefined,
    locale: undefined,
    ...(optionsJson && parse(optionsJson)),
    inSession: job.turn > 0,
  };
  removeInputs();
  setRegion(options.timeZone, options.locale);
  prepareGlobalsForJob();
  const code = parse(codeJson);
  job.isInMainCode = true;
  lifecycle.env = options.env;
  lifecycle.directory = "/";
  lifecycle.observer?.begin();
  // The template's own warm-up jobs are JavaScript in every profile.
  if (language && options.language === language.name) {
    job.isInMainCode = false;
    return void runInLanguage(language, code, options, globalsJson, dataJson);
  }
  const main = compile(code, options);
  if (!main) return;
  resetEnding(code);
  job.showsValue = options.form === "repl";

  let data;
  try {
    data = dataJson ? decode(dataJson, dataFacts, "data") : undefined;
    if (dataJson) forgetDeclared("data");
    if (!isDeclared("data")) define(realm, "data", data);
    if (globalsJson) installGlobals(decode(globalsJson, globalsFacts, "globals"));
    if (dataJson && globalsJson) define(realm, "data", data);
  } catch (/** @type {any} */ thrown) {
    if (host.wasRefusedMemory()) throw thrown;
    return fail(Fault.invalidData, { message: thrown.message });
  }
  lifecycle.input = data;
  job.tools = options.tools;
  installTools();
  const outcome = main(data);
  job.isInMainCode = false;
  finishWith(outcome);
  runTicks();
}

/** @param {unknown} outcome a value, or a promise of one */
async function finishWith(outcome) {
  // A later job may settle what this one gave up waiting for.
  const { turn } = job;
  try {
    const value = await outcome;
    if (turn === job.turn) finishWithValue(value);
  } catch (thrown) {
    if (turn === job.turn) failWithThrown(thrown);
  }
}

/**
 * Called whenever no microtask is left.
 * @returns {number} milliseconds that the worker may sleep: 0 after doing something, Infinity until a reply.
 */
export function step() {
  if (runTicks() || offerRejections() || endIfDone()) return 0;
  const sleep = runDueTimer();
  if (sleep > 0) lifecycle.flush();
  if (sleep < Infinity || countOpenCalls() > 0) return sleep;
  fail(Fault.runtime, {
    message: "The script awaits a promise that nothing can settle.",
    hint: "No timer or tool call is pending. Look for a new Promise whose resolve is never called.",
  });
  return 0;
}
