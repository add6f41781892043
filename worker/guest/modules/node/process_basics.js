// The `process` that Node's modules see. The script's own is an EventEmitter, and so needs those modules.

import { lifecycle } from "../../globals/lifecycle.js";
import { nextTick } from "../../globals/ticks.js";
import { fact } from "./facts.js";

/** @returns {any} */
const whole = () => host.load("process").process;

const NO_TERMINAL = Object.freeze({ __proto__: null });

export const basicProcess = {
  __proto__: null,
  nextTick,
  platform: "linux",
  versions: fact("versions"),
  cwd: () => lifecycle.directory,
  /** @param {unknown[]} values */
  emitWarning: (...values) => whole().emitWarning(...values),
  // They are read only to choose colours, which a log never has.
  env: NO_TERMINAL,
  stderr: NO_TERMINAL,
  get stdout() {
    return whole().stdout;
  },
  get argv() {
    return whole().argv;
  },
};
