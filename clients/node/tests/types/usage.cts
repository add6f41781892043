// Never run: scripts/lint checks that CommonJS has the declarations too.

import sandboxd = require("sandboxd");

new sandboxd.Sandbox().run<number>("1") satisfies Promise<number>;
