// Installs every global that V8 does not bring.

import "./atomics.js";
import "./bundles.js";
import { reopenConsole } from "./console/index.js";
import "./locale_methods.js";
import { queueMicrotask } from "./microtasks.js";
import { performance, restartClock } from "./performance.js";
import { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "./timers.js";

Object.assign(globalThis, {
  clearImmediate,
  clearInterval,
  clearTimeout,
  performance,
  queueMicrotask,
  setImmediate,
  setInterval,
  setTimeout,
});

/** The globals that each bundle exports. It is loaded when a script first reads one of them. */
const LAZY_GLOBALS = {
  base64: ["atob", "btoa"],
  buffer: ["Buffer"],
  domException: ["DOMException", "QuotaExceededError"],
  events: ["AbortController", "AbortSignal", "CustomEvent", "Event", "EventTarget"],
  process: ["process"],
  structuredClone: ["structuredClone"],
  textCoding: ["TextDecoder", "TextEncoder"],
  url: ["URL", "URLSearchParams"],
  webCrypto: ["crypto", "Crypto", "CryptoKey", "SubtleCrypto"],
};

/** @type {Record<string, () => unknown>} */
const loaders = Object.create(null);
for (const [bundle, names] of Object.entries(LAZY_GLOBALS)) {
  for (const name of names) host.defineLazily(globalThis, name, (loaders[name] = () => host.load(bundle)[name]));
}
host.loadGlobal = (name) => loaders[name]?.();

/** Call it as each job starts. */
export function prepareGlobalsForJob() {
  reopenConsole();
  restartClock();
}
