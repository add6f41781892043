module.exports = require("@pdf-lib/fontkit/dist/fontkit.umd.min.js");
