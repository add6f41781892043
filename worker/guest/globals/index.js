// Installs every global that V8 does not bring.

import { abandonWaits } from "./atomics.js";
import { precompile, preload } from "./bundles.js";
import { reopenConsole } from "./console/index.js";
import "./locale_methods.js";
import { queueMicrotask, reportError } from "./microtasks.js";
import { restartClock } from "./performance.js";
import { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } from "./timers.js";
import "./web_assembly.js";

Object.assign(globalThis, {
  clearImmediate,
  clearInterval,
  clearTimeout,
  queueMicrotask,
  reportError,
  self: globalThis,
  setImmediate,
  setInterval,
  setTimeout,
});

/** The globals that each bundle exports. It is loaded when a script first reads one of them. */
const LAZY_GLOBALS = {
  base64: "atob btoa",
  buffer: "Buffer",
  domException: "DOMException QuotaExceededError",
  fetch: "fetch FormData Headers Request Response",
  messaging: "ErrorEvent MessageChannel MessageEvent MessagePort PromiseRejectionEvent",
  navigator: "navigator Navigator",
  process: "process",
  structuredClone: "structuredClone",
  temporal: "Temporal",
  textCoding: "TextDecoder TextEncoder",
  url: "URL URLSearchParams",
  urlPattern: "URLPattern",
  webCrypto: "crypto Crypto CryptoKey SubtleCrypto",

  "node:internal/abort_controller": "AbortController AbortSignal",
  "node:internal/blob": "Blob",
  "node:internal/event_target": "CustomEvent Event EventTarget",
  "node:internal/file": "File",
  "node:internal/perf/observe": "PerformanceObserver PerformanceObserverEntryList",
  "node:internal/perf/performance": "performance Performance",
  "node:internal/perf/performance_entry": "PerformanceEntry",
  "node:internal/perf/resource_timing": "PerformanceResourceTiming",
  "node:internal/perf/usertiming": "PerformanceMark PerformanceMeasure",
  "node:internal/webstreams/compression": "CompressionStream DecompressionStream",
  "node:internal/webstreams/encoding": "TextDecoderStream TextEncoderStream",
  "node:internal/webstreams/queuingstrategies": "ByteLengthQueuingStrategy CountQueuingStrategy",
  "node:internal/webstreams/readablestream": `ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader`,
  "node:internal/webstreams/transformstream": "TransformStream TransformStreamDefaultController",
  "node:internal/webstreams/writablestream":
    "WritableStream WritableStreamDefaultController WritableStreamDefaultWriter",
};

/** @type {Record<string, () => unknown>} */
const loaders = Object.create(null);
for (const [bundle, names] of Object.entries(LAZY_GLOBALS)) {
  precompile(bundle);
  for (const name of names.split(/\s+/)) {
    host.defineLazily(globalThis, name, (loaders[name] = () => host.load(bundle)[name]));
  }
}
host.loadGlobal = (name) => loaders[name]?.();
preload(() => host.load("temporalPolyfill"));

/** Call it as each job starts. */
export function prepareGlobalsForJob() {
  abandonWaits();
  reopenConsole();
  restartClock();
}
