const Papa = require("papaparse/papaparse.min.js");

// Narrower than Papa's own rule, so that a phone number, a list item or a handle is written as it is.
const FORMULA = /^\s*(?:=|[+\-@].*(?:[a-z]\(|\|))/is;

const { unparse } = Papa;
Papa.unparse = (/** @type {unknown} */ rows, /** @type {{ escapeFormulae?: unknown } | undefined} */ config) =>
  unparse(rows, { ...config, escapeFormulae: config?.escapeFormulae ?? FORMULA });

module.exports = Papa;
