// How packages are fitted to a place that is neither Node nor a browser. Paths start at worker/guest.

import { resolve } from "node:path";

/** @param {string} file */
const required = (file) => `require(${JSON.stringify(resolve(file))})`;

/** Imports that get one of our files. */
export const replacements = [
  { of: "tr46", in: "/node_modules/whatwg-url/", by: "globals/url/domains.js" },
  { of: "util/", in: "/node_modules/assert/", by: "modules/assert/util.js" },
];

/**
 * Text to replace in a package's file. Versions are pinned, and the build fails where the text is gone.
 * @type {Record<string, [from: string, to: string][]>}
 */
export const patches = {
  "node_modules/node-inspect-extracted/dist/inspect.js": [
    // Its stand-ins for Node's native code cannot see into promises, proxies or iterators.
    ["n(727)", required("globals/console/reflection.js")],
    ["n(499)", `${required("globals/types.js")}.types`],
    // Showing an object that has an `href` must not load URL.
    ["t.exports=URL", "t.exports=class{}"],
  ],
  "node_modules/whatwg-url/lib/URL-impl.js": [
    ["new TypeError(`Invalid base URL: ${base}`)", `${required("globals/errors.js")}.invalidUrl(url, base)`],
    ["new TypeError(`Invalid URL: ${url}`)", `${required("globals/errors.js")}.invalidUrl(url, base)`],
    ["new TypeError(`Invalid URL: ${v}`)", `${required("globals/errors.js")}.invalidUrl(v)`],
  ],
  "node_modules/whatwg-url/lib/encoding.js": [
    ['"use strict";', `const { TextDecoder, TextEncoder } = ${required("globals/text/coding.js")};`],
  ],
  // The URL class only ever encodes as UTF-8, so the tables of other encodings can stay out.
  "node_modules/whatwg-url/lib/url-state-machine.js": [['require("@exodus/bytes/encoding.js");', ""]],
  "node_modules/path-browserify/index.js": [["process.cwd()", '"/"']],
  "node_modules/assert/build/assert.js": [
    ["require('object.assign/polyfill')()", "Object.assign"],
    ["require('object-is/polyfill')()", "Object.is"],
    ["require('call-bind/callBound')('RegExp.prototype.test')", "(pattern, text) => pattern.test(text)"],
    ["require('./internal/util/comparisons')", 'host.load("comparisons")'],
    // Only a deprecation warning.
    ["process.emitWarning ? process.emitWarning : console.warn.bind(console)", "() => {}"],
    // The package follows an earlier Node, whose rules were these.
    ["if (actual != expected)", "if (actual != expected && !Object.is(actual, expected))"],
    ["if (actual == expected)", "if (actual == expected || Object.is(actual, expected))"],
    [
      "message, stackStartFn)) {\n    throw actual;",
      `message, stackStartFn)) { innerFail({ actual, expected: error, operator: stackStartFn.name, stackStartFn,
        message: message ?? ${required("modules/assert/rules.js")}.describeMismatch(actual, error) });`,
    ],
  ],
  "node_modules/assert/build/internal/assert/assertion_error.js": [["process.stderr", "undefined"]],
  "node_modules/assert/build/internal/util/comparisons.js": [
    ["require('object-is')", "undefined"],
    ["require('is-nan')", "undefined"],
    ["'use strict';", `var rules = ${required("modules/assert/rules.js")};`],
    ["return val1 == val2;", "return val1 == val2 || objectIs(val1, val2);"],
    [
      "if (val1Tag !== val2Tag) {",
      "if (val1Tag !== val2Tag || rules.differUnseen(val1, val2, (a, b) => innerDeepEqual(a, b, strict, memos))) {",
    ],
  ],
};
