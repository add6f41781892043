module.exports = require("pptxgenjs");
