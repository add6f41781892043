// What worker/job/runner.cc calls.

import "../globals/index.js";
import { runDueTimer } from "../globals/timers.js";
import { failWith, failWithThrown, Fault } from "./failures.js";
import { reseed } from "./random.js";

const { parse, stringify } = JSON;

/** Once in each worker, after its rehearsal. */
export function beginWorker() {
  reseed();
}

/**
 * Each text is JSON, or empty where the client sent none.
 * @param {string} codeJson
 * @param {string} _optionsJson
 * @param {string} _globalsJson
 * @param {JsonFacts} _globalsFacts
 * @param {string} dataJson
 */
export function startJob(codeJson, _optionsJson, _globalsJson, _globalsFacts, dataJson) {
  /** @type {string} */
  const code = parse(codeJson);
  const fault = host.checkSyntax(code, 0);
  // `function (data) {}` is an expression only inside parentheses.
  const wrapped = `(${code}\n)`;
  if (fault && host.checkSyntax(wrapped, -1)) return failWith(Fault.syntax, ...fault);
  run(fault ? wrapped : code, fault ? -1 : 0, dataJson ? parse(dataJson) : undefined);
}

/**
 * @param {string} source
 * @param {number} columnOffset
 * @param {unknown} data
 */
async function run(source, columnOffset, data) {
  try {
    const main = host.evaluate(source, columnOffset);
    host.succeed(stringify(await (typeof main === "function" ? main(data) : main)) ?? "null");
  } catch (thrown) {
    failWithThrown(thrown);
  }
}

/**
 * Called whenever no microtask is left.
 * @returns {number} milliseconds that the worker may sleep: 0 after doing something, Infinity until a reply.
 */
export function step() {
  let sleep = 0;
  try {
    sleep = runDueTimer();
  } catch (thrown) {
    failWithThrown(thrown);
  }
  if (sleep === Infinity) failWith(Fault.runtime, new Error("The script awaits a promise that nothing can settle."));
  return sleep;
}
