const { python, reseed } = require("./language.js");

// The bundler would take `require(name)` for a file of ours.
module.language = python(arguments[1]);
module.onWorkerStart = reseed;
