import wrappers from "whatwg-url/webidl2js-wrapper.js";
import { inspect, presentAs } from "../inspect.js";
import { refuseClones } from "../webidl.js";

/** @type {Record<string, any>} */
const realm = { Array, Object, Promise, String, TypeError };
wrappers.URL.install(realm, ["Window"]);
wrappers.URLSearchParams.install(realm, ["Window"]);

export const { URL, URLSearchParams } = realm;

const PARTS = "href origin protocol username password host hostname port pathname search searchParams hash";
presentAs(URL, "URL", PARTS.split(" "));

/**
 * @this {Iterable<[string, string]>}
 * @param {number} depth
 * @param {{ breakLength: number }} options
 */
function showParameters(depth, options) {
  if (depth < 0) return "[Object]";
  const pairs = Array.from(this, ([name, value]) => `${inspect(name, options)} => ${inspect(value, options)}`);
  if (pairs.length === 0) return "URLSearchParams {}";
  const line = pairs.join(", ");
  return line.length > options.breakLength
    ? `URLSearchParams {\n  ${pairs.join(",\n  ")} }`
    : `URLSearchParams { ${line} }`;
}

Object.defineProperty(URLSearchParams.prototype, inspect.custom, { value: showParameters, configurable: true });
// Bundling numbers the names that clash.
Object.defineProperty(URLSearchParams, "name", { value: "URLSearchParams" });
refuseClones(URL.prototype);
refuseClones(URLSearchParams.prototype);
