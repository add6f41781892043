// How packages are fitted to a place that is neither Node nor a browser. Paths start at worker/guest.

import { resolve } from "node:path";

/** @param {string} file */
const required = (file) => `require(${JSON.stringify(resolve(file))})`;

/** Imports that get one of our files. */
export const replacements = [{ of: "tr46", in: "/node_modules/whatwg-url/", by: "globals/url/domains.js" }];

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
  "node_modules/urlpattern-polyfill/dist/urlpattern.js": [
    ["var Pe=", `const {URL} = ${required("globals/url/index.js")};var Pe=`],
  ],
  // Outside Node it would write each object's text into a property, for a browser's debugger.
  "node_modules/temporal-polyfill/chunks/apiHelpers.js": [["globalThis.process", "true"]],
  // It would drop a namespace as if it were a type. code/namespaces.js turns what is kept into JavaScript.
  "node_modules/sucrase/dist/esm/parser/plugins/typescript.js": [
    [
      `match(tt.name)) {
        const oldIsType = pushTypeContext(isBeforeToken ? 2 : 1);
        tsParseModuleOrNamespaceDeclaration();
        popTypeContext(oldIsType);`,
      "match(tt.name)) { tsParseModuleOrNamespaceDeclaration();",
    ],
    // The same, under its older keyword `module`.
    [
      `const oldIsType = pushTypeContext(isBeforeToken ? 2 : 1);
          tsParseModuleOrNamespaceDeclaration();
          popTypeContext(oldIsType);`,
      "tsParseModuleOrNamespaceDeclaration();",
    ],
  ],
};
