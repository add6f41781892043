const Papa = require("papaparse/papaparse.min.js");
const { FORMULA } = require("../common/csv_formulas.js");

const { unparse } = Papa;
Papa.unparse = (/** @type {unknown} */ rows, /** @type {{ escapeFormulae?: unknown } | undefined} */ config) =>
  unparse(rows, { ...config, escapeFormulae: config?.escapeFormulae ?? FORMULA });

module.exports = Papa;
