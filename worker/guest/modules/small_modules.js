// The modules that are little more than a list of members.

import { performance } from "../globals/performance.js";
import * as timers from "../globals/timers.js";
import { refuseClones } from "../globals/webidl.js";
import { lazyGlobals, withLazyMembers } from "./lazy_members.js";
import { fact } from "./node/facts.js";
import { requireFromNode } from "./node/library.js";
import { withTheRestUnavailable } from "./unavailable.js";

const GIGABYTE = 2 ** 30;
const { console } = /** @type {any} */ (host.intrinsics);

/** @param {string} names */
const globalsNamed = (names) => lazyGlobals(names.split(/\s+/));

/** @param {Record<string, unknown>} values */
const functionsGiving = (values) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => host.clone(Error, value)]));

/** The same on every host. */
const os = () => ({
  EOL: "\n",
  constants: fact("os"),
  devNull: "/dev/null",
  uptime: () => performance.now() / 1000,
  ...functionsGiving({
    arch: "x64",
    availableParallelism: 1,
    cpus: [{ model: "sandbox", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
    endianness: "LE",
    freemem: GIGABYTE,
    getPriority: 0,
    homedir: "/",
    hostname: "sandbox",
    loadavg: [0, 0, 0],
    machine: "x86_64",
    networkInterfaces: {},
    platform: "linux",
    release: "0.0.0",
    tmpdir: "/tmp",
    totalmem: GIGABYTE,
    type: "Linux",
    userInfo: { uid: 1000, gid: 1000, username: "sandbox", homedir: "/", shell: null },
    version: "sandbox",
  }),
});

/** @param {string} id */
const isBuiltin = (id) => host.builtinModules.includes(`${id}`.replace(/^node:/, ""));

/** @param {string} id */
export const builtinModule = (id) => (isBuiltin(id) ? host.require(id) : undefined);

/** @type {Record<string, (() => Record<string, unknown>) | undefined>} what there is of modules that lack the rest */
const PARTS = {
  cluster: () => ({ isMaster: true, isPrimary: true, isWorker: false }),
  dns: () => withLazyMembers({}, { promises: () => host.require("node:dns/promises") }),
  http: () => host.load("http").clientFor("http:"),
  http2: () => ({ constants: fact("http2") }),
  https: () => host.load("http").clientFor("https:"),
  module: () => ({ builtinModules: [...host.builtinModules], createRequire: () => host.require, isBuiltin }),
  os,
  perf_hooks: () =>
    withLazyMembers(
      globalsNamed(`performance Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
        PerformanceObserverEntryList PerformanceResourceTiming`),
      { timerify: () => requireFromNode("internal/perf/timerify") },
    ),
  tty: () => ({ isatty: () => false }),
  worker_threads: () =>
    Object.assign(globalsNamed("MessageChannel MessagePort"), {
      isMainThread: true,
      // It holds only for an instance of a class: V8 copies a plain object without asking.
      markAsUncloneable: (/** @type {any} */ value) => void (Object(value) === value && refuseClones(value)),
      parentPort: null,
      threadId: 0,
      workerData: null,
    }),
};

/** @type {Record<string, (() => unknown) | undefined>} */
const WHOLES = {
  console: () => console,
  constants() {
    const { errno, signals } = fact("os");
    return { ...errno, ...signals, ...fact("fs") };
  },
  "stream/web": () =>
    globalsNamed(`ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream
      ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest
      ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream TransformStream
      TransformStreamDefaultController WritableStream WritableStreamDefaultController WritableStreamDefaultWriter`),
  timers() {
    const { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout } = timers;
    const members = { clearImmediate, clearInterval, clearTimeout, setImmediate, setInterval, setTimeout };
    return withLazyMembers(members, { promises: () => requireFromNode("timers/promises") });
  },
  url: () => withLazyMembers(requireFromNode("url"), { URLPattern: () => host.loadGlobal("URLPattern") }),
};

/** @type {Record<string, unknown>} */
const made = Object.create(null);

/** @param {string} id */
export const smallModule = (id) => (made[id] ??= WHOLES[id]?.() ?? withTheRestUnavailable(id, PARTS[id]?.()));
