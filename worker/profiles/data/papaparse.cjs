module.exports = require("papaparse/papaparse.min.js");
