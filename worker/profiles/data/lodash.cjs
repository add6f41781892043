const lodash = require("lodash");

/** @type {unknown} */
let fp;

module.exports = lodash;
module.findSubmodule = (path) => {
  if (path !== "fp") return Object.hasOwn(lodash, path) ? lodash[path] : undefined;
  const copy = lodash.runInContext();
  return (fp ??= require("lodash/fp/_baseConvert.js")(copy, copy));
};
