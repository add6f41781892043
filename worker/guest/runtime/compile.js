// From a job's code to a function that runs it.

import * as Fault from "tables:Fault";
import { fail } from "./failures.js";
import { importMeta, importStatically } from "./imports.js";
import { apply, functionText, includes, realm } from "./intrinsics.js";
import { job } from "./job.js";
import { warn } from "./log.js";
import { declare, named } from "./session.js";

/** @typedef {(data: unknown) => unknown} Main */

/** Takes the function that the code starts with, and stops the code if there is more to it. */
class Catcher {
  /** @type {Main | undefined} */
  #caught;
  #isWhole;

  /** @param {(functionText: string) => boolean} isWhole */
  constructor(isWhole) {
    this.#isWhole = isWhole;
  }

  /** @param {Main} main the name of this setter is HELPER of code/mapped_text.js */
  set __sandboxd(main) {
    if (!this.#isWhole(functionText(main))) throw undefined;
    this.#caught = main;
  }

  /** @param {Catcher} catcher */
  static caughtBy = (catcher) => catcher.#caught;
}

// An arrow sees the catcher as its `this`, and must find no way from there to anything else.
Reflect.deleteProperty(Catcher.prototype, "constructor");

/**
 * @param {string} code
 * @param {JobOptions} options
 */
function compileLoneFunction(code, { inSession }) {
  const proposal = host.code.asLoneFunction(job.scriptName, code);
  if (inSession && proposal?.isDeclaration) return undefined;
  const body = proposal && host.compile(proposal.source.text, job.scriptName);
  if (!proposal || typeof body !== "function") return undefined;
  const catcher = new Catcher(proposal.isWhole);
  try {
    apply(body, catcher, []);
  } catch {
    // None of the code has run.
  }
  return Catcher.caughtBy(catcher);
}

/**
 * @param {string} code
 * @param {JobOptions} options
 * @returns {Main | undefined}
 */
function compileScript(code, options) {
  const { body, failure, warnings } = host.code.asScript(job.scriptName, code, options);
  for (const warning of warnings) warn(warning);
  if (body === undefined) return void host.fail(Fault.syntax, failure);
  const compiled = host.compile(body, job.scriptName);
  if (typeof compiled !== "function") {
    return void fail(Fault.syntax, { name: "SyntaxError", message: compiled[0].message }, compiled[1]);
  }
  return (data) => apply(compiled(), realm, [{ data, import: importStatically, meta: importMeta, declare, named }]);
}

/**
 * @param {string} code
 * @param {JobOptions} options
 * @returns {Main | undefined} nothing if the code does not parse, which has ended the job
 */
export function compile(code, options) {
  // Temporal extends Date and Intl.DateTimeFormat, which a script may reach before it reads the global.
  if (includes(code, "Temporal")) host.loadGlobal("Temporal");
  const mayBeLoneFunction = options.form !== "body" && options.form !== "repl" && options.language !== "typescript";
  const lone = mayBeLoneFunction ? compileLoneFunction(code, options) : undefined;
  job.isLoneFunction = lone !== undefined;
  return lone ?? compileScript(code, options);
}
