// All that the runtime does with the text of a job's code. This bundle has a V8 context of its own, so no
// script can change the built-ins beneath the parsers. It has no `host`, and never sees a script's values.

import { callAt } from "./javascript.js";
import { runtimeHint, syntaxHint } from "./hints.js";
import { proposeLoneFunction } from "./lone_function.js";
import { ParseError } from "./mapped_text.js";
import { failureJson, frameText, placeOf } from "./reports.js";
import { findThrow } from "./throws.js";
import { translate } from "./translate.js";

export { longIntegerWarning } from "./long_integers.js";
export { withoutFences } from "./other_languages.js";

// Parsers throw to backtrack, and nobody reads those stacks.
Error.stackTraceLimit = 0;

/** @type {Map<string, import("./reports.js").Script>} by the name under which V8 compiled each */
const scripts = new Map();
let charactersKept = 0;
const MOST_SCRIPTS = 200;
const MOST_CHARACTERS = 500_000;

/**
 * @param {string} name
 * @param {import("./reports.js").Script} script
 */
function remember(name, script) {
  forget(name);
  // A session may run for ever. Functions from its oldest jobs then lose their place in stack traces.
  while (scripts.size >= MOST_SCRIPTS || charactersKept > MOST_CHARACTERS) forget(scripts.keys().next().value ?? "");
  scripts.set(name, script);
  charactersKept += script.code.length;
}

/** @param {string} name */
function forget(name) {
  charactersKept -= scripts.get(name)?.code.length ?? 0;
  scripts.delete(name);
}

/** @param {Site | undefined} site */
export function find(site) {
  const script = site && scripts.get(site[0]);
  return script && placeOf(script.code, script.source.origin(site[1]));
}

/**
 * See lone_function.js.
 * @param {string} name of the script
 * @param {string} code
 */
export function asLoneFunction(name, code) {
  const proposal = proposeLoneFunction(code);
  if (proposal) remember(name, { code, source: proposal.source });
  return proposal;
}

/**
 * Gives a body for `host.compile`, or else the text of a Failure frame.
 * @param {string} name of the script
 * @param {string} code
 * @param {JobOptions} options
 * @returns {{ body?: string, failure: string, warnings: string[] }}
 */
export function asScript(name, code, options) {
  /** @type {string[]} */
  const warnings = [];
  try {
    const source = translate(code, options, warnings);
    remember(name, { code, source });
    return { body: source.text, failure: "", warnings };
  } catch (thrown) {
    if (!(thrown instanceof ParseError)) throw thrown;
    const { message, offset, hint } = thrown;
    const place = placeOf(code, offset);
    const details = {
      name: "SyntaxError",
      message,
      hint: hint ?? syntaxHint(message, code, place?.sourceLine ?? ""),
    };
    return { failure: failureJson(details, place), warnings };
  }
}

/**
 * See throws.js.
 * @param {string} name of the script
 * @param {string} type
 * @param {string} text
 * @returns {Site | undefined}
 */
export function siteOfThrow(name, type, text) {
  const script = scripts.get(name);
  const offset = script && findThrow(script.source, type, text);
  return offset === undefined ? undefined : [name, offset];
}

/**
 * The text of the call that is made there, for the message of `assert`.
 * @param {Site | undefined} site
 */
export function describeCall(site) {
  const place = find(site);
  return place && callAt(place.sourceLine, place.column - 1);
}

/**
 * A line of a stack trace, or nothing for a frame that is not the script's own.
 * @param {Site} site
 * @param {string} functionName
 * @param {string} prefix
 */
export function describeFrame(site, functionName, prefix) {
  const place = find(site);
  return place ? frameText(site[0], place, functionName, prefix) : "";
}

/**
 * The text of a Failure frame.
 * @param {import("./reports.js").Details} details
 * @param {Site | undefined} site
 * @param {import("./hints.js").Surroundings} [surroundings] where a hint may be worked out
 */
export function describeFailure(details, site, surroundings) {
  const place = find(site);
  const copy = { ...details };
  if (surroundings) {
    // The runtime's arrays have the methods that the script left them.
    const [tools, globals, modules] = [surroundings.tools, surroundings.globals, surroundings.modules].map((names) =>
      Array.from({ length: names.length }, (_, index) => names[index]),
    );
    copy.hint ??= runtimeHint(copy.message ?? "", place?.sourceLine ?? "", { tools, globals, modules });
  }
  return failureJson(copy, place);
}
