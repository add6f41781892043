import * as vega from "vega";
import { compile } from "vega-lite";
import { checkNames } from "./names.js";
import { toPng } from "./png.js";
import { SANS, widthOf } from "./text.js";

/** @type {any} */ (vega).textMetrics.width = widthOf;

/** @param {string} url */
async function load(url) {
  if (!/^https?:/.test(url)) return require("node:fs").readFileSync(url, "utf8");
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.text();
}

/** Vega logs a failure and draws what is left. This logger keeps the failure, for `render` to throw. */
function strictLogger() {
  /** @type {unknown[]} */
  const failures = [];
  /** @type {(method: string, level: string, parts: readonly any[]) => void} */
  const handle = (method, _level, parts) => {
    const [first, url, cause] = Array.from(parts);
    if (method === "error") failures.push(first instanceof Error ? first : new Error(first));
    else if (cause instanceof Error)
      failures.push(new Error(`Cannot read the chart's data from ${url}: ${cause.message}`));
    else console.warn("charts:", ...Array.from(parts));
  };
  return { failures, logger: vega.logger(vega.Warn, undefined, handle) };
}

/** @param {any} spec Vega-Lite's */
async function toSvg(spec) {
  const { failures, logger } = strictLogger();
  const compiled = compile(spec, { logger, config: { font: SANS } }).spec;
  const view = new vega.View(vega.parse(compiled), { renderer: "none", logger, loader: { ...vega.loader(), load } });
  try {
    const svg = await view.toSVG();
    if (failures.length > 0) throw failures[0];
    // XML cannot hold these, and data can.
    // eslint-disable-next-line no-control-regex
    return svg.replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "\ufffd");
  } finally {
    view.finalize();
  }
}

/**
 * @param {unknown} spec
 * @param {{ format?: string, scale?: number }} [options]
 * @returns {Promise<string | Uint8Array>}
 */
export async function render(spec, options = {}) {
  if (typeof spec !== "object" || !spec) throw new TypeError("render takes a Vega-Lite specification, as an object.");
  if (typeof options !== "object") throw new TypeError('The options of render are an object: { format: "png" }.');
  const { format = "svg", scale = 1 } = options;
  if (format !== "svg" && format !== "png") throw new TypeError(`The format is "svg" or "png", not "${format}".`);
  if (!Number.isFinite(scale) || scale <= 0) throw new RangeError(`The scale is a number above 0, not ${scale}.`);

  // A copy, since Vega writes to the rows. It cannot compute with a BigInt.
  const copy = JSON.parse(JSON.stringify(spec, (_key, value) => (typeof value === "bigint" ? Number(value) : value)));
  if (Array.isArray(copy.data)) throw new TypeError("A chart's rows go in data: { values: rows }.");
  checkNames(copy);
  const svg = await toSvg(copy);
  return format === "svg" ? svg : toPng(svg, scale);
}
