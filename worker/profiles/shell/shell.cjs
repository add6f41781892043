module.language = require("./language.js").shell;
