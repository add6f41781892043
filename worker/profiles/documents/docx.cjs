module.exports = require("docx");

/** @type {Map<string, () => unknown>} */
const submodules = new Map(
  Object.entries({
    charts: () => require("docx/charts"),
    math: () => require("docx/math"),
    watermarks: () => require("docx/watermarks"),
  }),
);
module.findSubmodule = (path) => submodules.get(path)?.();
