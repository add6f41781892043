// Installs every global that V8 does not bring.

import "./console.js";
import "./microtasks.js";
import "./timers.js";
