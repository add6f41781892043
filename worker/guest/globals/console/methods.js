import * as Level from "tables:EntryLevel";
import { wrongType } from "../errors.js";
import { format, inspect } from "../inspect.js";

const { apply } = Reflect;
const { captureStackTrace } = Error;
const { isArray } = Array;

/** @param {number} milliseconds */
function duration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const clock = new Date(milliseconds).toISOString().slice(11, -1);
  return milliseconds < 3_600_000
    ? `${clock.replace(/^00:0?/, "")} (m:ss.mmm)`
    : `${clock.replace(/^0/, "")} (h:mm:ss.mmm)`;
}

/** @param {(level: number, text: string) => unknown} output says whether it takes more */
export function consoleMethods(output) {
  // Once the log is full nothing is formatted, so that a flood costs next to nothing.
  let isFull = false;
  let indent = "";
  /** @type {Record<string, number | undefined>} */
  const counts = Object.create(null);
  /** @type {Record<string, number | undefined>} */
  const startTimes = Object.create(null);

  function reopen() {
    isFull = false;
    indent = "";
  }

  /**
   * @param {number} level
   * @param {string} text
   */
  function write(level, text) {
    isFull ||= !output(level, indent ? indent + text.replaceAll("\n", `\n${indent}`) : text);
  }

  /**
   * @param {number} level
   * @param {unknown[]} values
   */
  function print(level, values) {
    if (!isFull) write(level, apply(format, undefined, values));
  }

  /**
   * @param {string} method
   * @param {string} label
   * @param {unknown[]} values
   */
  function printElapsed(method, label, values) {
    const start = startTimes[label];
    if (start === undefined) write(Level.warn, `No such label '${label}' for console.${method}()`);
    else if (!isFull) print(Level.log, ["%s: %s", label, duration(host.now() - start), ...values]);
  }

  /** @param {unknown[]} labels */
  function group(...labels) {
    if (labels.length > 0) print(Level.log, labels);
    if (!isFull) indent += "  ";
  }

  /** @type {Record<string, (...values: any[]) => void>} */
  const methods = {
    log: (...values) => print(Level.log, values),
    info: (...values) => print(Level.info, values),
    warn: (...values) => print(Level.warn, values),
    error: (...values) => print(Level.error, values),
    debug: (...values) => print(Level.debug, values),
    dirxml: (...values) => print(Level.log, values),
    dir(value, options) {
      if (!isFull) write(Level.log, inspect(value, { customInspect: false, ...options }));
    },
    table(rows, columns) {
      if (columns !== undefined && !isArray(columns)) throw wrongType("properties", "an instance of Array", columns);
      if (rows === null || typeof rows !== "object") print(Level.log, [rows]);
      else if (!isFull) write(Level.log, host.load("consoleTable").table(rows, columns));
    },
    trace(...values) {
      if (isFull) return;
      const trace = { name: "Trace", message: apply(format, undefined, values), stack: "" };
      captureStackTrace(trace, methods.trace);
      print(Level.error, [trace.stack]);
    },
    assert(holds, ...values) {
      if (holds) return;
      if (typeof values[0] === "string") values[0] = `Assertion failed: ${values[0]}`;
      else values.unshift("Assertion failed");
      print(Level.warn, values);
    },

    group,
    groupCollapsed: group,
    groupEnd() {
      indent = indent.slice(2);
    },

    count(label = "default") {
      counts[label] = (counts[label] ?? 0) + 1;
      write(Level.log, `${label}: ${counts[label]}`);
    },
    countReset(label = "default") {
      if (counts[label] === undefined) write(Level.warn, `Count for '${label}' does not exist`);
      delete counts[label];
    },

    time(label = "default") {
      if (startTimes[label] === undefined) startTimes[label] = host.now();
      else write(Level.warn, `Label '${label}' already exists for console.time()`);
    },
    timeLog: (label = "default", ...values) => printElapsed("timeLog", label, values),
    timeEnd(label = "default") {
      printElapsed("timeEnd", label, []);
      delete startTimes[label];
    },
  };

  return { methods, reopen };
}
