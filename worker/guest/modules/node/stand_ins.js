// What takes the place of the modules of Node that its others require, and that are not taken from it.

import * as formatter from "../../globals/inspect.js";
import { queueMicrotask } from "../../globals/microtasks.js";
import { performance } from "../../globals/performance.js";
import * as timers from "../../globals/timers.js";
import { types } from "../../globals/types.js";
import { lazyGlobals } from "../lazy_members.js";
import { unavailable } from "../unavailable_function.js";
import { basicProcess } from "./process_basics.js";

/** @import { Table } from "./bindings.js" */

/** @type {Record<string, unknown>} */
const OPTIONS = { __proto__: null, "--async-context-frame": true, "--eval": "" };

const nothing = () => {};

/**
 * For a module that only ever constructs the global, and may never get to that.
 * @param {string} name
 */
const constructorOf = (name) =>
  function (/** @type {unknown[]} */ ...values) {
    return new (host.loadGlobal(name))(...values);
  };

/**
 * The tag is read first, so that a deep comparison loads no cryptography.
 * @type {(tag: string, load: () => Function) => (value: any) => boolean}
 */
const isKeyOfClass = (tag, load) => (value) => value?.[Symbol.toStringTag] === tag && value instanceof load();

/** What a deep comparison asks of two keys. */
function keyComparisons() {
  /** @type {(name: string) => (key: any) => unknown} */
  const member = (name) => (key) => key[name];
  return {
    getKeyObjectHandle: (/** @type {unknown} */ key) => key,
    getKeyObjectType: member("type"),
    getCryptoKeyAlgorithm: member("algorithm"),
    getCryptoKeyExtractable: member("extractable"),
    getCryptoKeyHandle: host.load("crypto").default.KeyObject.from,
    getCryptoKeySecondaryHandle: nothing,
    getCryptoKeySeedData: nothing,
    getCryptoKeyType: member("type"),
    getCryptoKeyUsagesMask: (/** @type {any} */ key) => key.usages.join(),
  };
}

/** Hooks are never called, so a resource is only a number. */
function asyncHooks() {
  let lastId = 1;
  const symbols = new Proxy(Object.create(null), { get: (made, name) => (made[name] ??= Symbol(String(name))) });
  const resource = {};
  return {
    asyncWrap: {},
    constants: {},
    symbols,
    kNoPromiseHook: symbols.kNoPromiseHook,
    newAsyncId: () => ++lastId,
    executionAsyncId: () => 0,
    executionAsyncResource: () => resource,
    triggerAsyncId: () => 0,
    getDefaultTriggerAsyncId: () => 0,
    getHookArrays: unavailable("async_hooks.createHook"),
    destroyHooksExist: nothing,
    enabledHooksExist: nothing,
    initHooksExist: nothing,
    hasAsyncIdStack: nothing,
    emitBefore: nothing,
    emitDestroy: nothing,
  };
}

const internalTimers = {
  TIMEOUT_MAX: timers.LONGEST_DELAY,
  insert: nothing,
  /** @type {(run: () => void, delay: number, values: unknown[] | undefined, repeats: boolean, hasRef: boolean) => object} */
  Timeout: function (run, delay, values, repeats, hasRef) {
    const timer = (repeats ? timers.setInterval : timers.setTimeout)(run, delay, ...(values ?? []));
    return hasRef ? timer : timer.unref();
  },
  /** @type {(run: () => void, values: unknown[]) => object} */
  Immediate: function (run, values) {
    return timers.setImmediate(run, ...values);
  },
};

function zip() {
  const missing = () => unavailable("zlib's ZIP API");
  const factories = ["read", "create", "createSync", "createStream", "createSymlink", "open", "openSync"];
  const member = () => Object.assign(missing(), Object.fromEntries(factories.map((name) => [name, missing()])));
  return new Proxy({}, { get: member });
}

/** @type {Table} */
export const standIns = Object.assign(
  Object.create(null),
  /** @satisfies {Table} */ ({
    buffer: () => host.load("buffer").default,
    fs: () => host.load("fs").default,
    "fs/promises": () => host.load("fs").default.promises,
    timers: () => timers,
    // Node takes a RegExp from a new context, so as to leave `RegExp.$1` alone.
    vm: () => ({ runInNewContext: () => host.intrinsics }),
    "internal/async_hooks": asyncHooks,
    "internal/buffer": (require) => ({
      /** @type {(buffer?: ArrayBuffer, offset?: number, length?: number) => Uint8Array} */
      FastBuffer: function (buffer = new ArrayBuffer(0), offset, length) {
        return require("buffer").Buffer.from(buffer, offset, length);
      },
    }),
    "internal/crypto/keys": keyComparisons,
    "internal/encoding": () =>
      Object.assign(lazyGlobals(["TextDecoder", "TextEncoder"]), { getUtf8Decoder: constructorOf("TextDecoder") }),
    "internal/errors/error_source": () => ({
      /** @param {object} error */
      getErrorSourceExpression: (error) => host.code.describeCall(host.locate(error)) ?? "assert(...)",
    }),
    "internal/fs/promises": () => host.load("fileHandle"),
    "internal/fs/utils": () => host.load("fsInternals"),
    "internal/histogram": () => ({ isHistogram: () => false }),
    "internal/options": () => ({ getOptionValue: (/** @type {string} */ name) => OPTIONS[name] }),
    // What Node gives before its loop has started.
    "internal/perf/event_loop_utilization": () => ({
      eventLoopUtilization: () => ({ idle: 0, active: 0, utilization: 0 }),
    }),
    "internal/perf/nodetiming": () => ({ name: "node", entryType: "node", startTime: 0, nodeStart: 0 }),
    "internal/perf/utils": () => ({ now: performance.now, getTimeOriginTimestamp: () => performance.timeOrigin }),
    "internal/process/permission": () => ({}),
    "internal/process/task_queues": () => ({ queueMicrotask }),
    "internal/process/warning": () => ({ emitWarningSync: basicProcess.emitWarning }),
    "internal/timers": () => internalTimers,
    "internal/url": () => host.load("urlInternals").default,
    "internal/util/debuglog": () => ({ debuglog: () => Object.assign(() => {}, { enabled: false }) }),
    "internal/util/inspect": () => formatter,
    // New functions in a new object: a script gets no native, and cannot change what the globals rely on.
    "internal/util/types": () => ({
      isCryptoKey: isKeyOfClass("CryptoKey", () => host.loadGlobal("CryptoKey")),
      isKeyObject: isKeyOfClass("KeyObject", () => host.load("crypto").default.KeyObject),
      ...Object.fromEntries(
        Object.keys(types).map((name) => [name, (/** @type {unknown} */ value) => types[name](value)]),
      ),
    }),
    "internal/util/trace_sigint": () => ({ setTraceSigInt: unavailable("util.setTraceSigInt") }),
    "internal/v8/startup_snapshot": () => ({ namespace: { isBuildingSnapshot: () => false } }),
    "internal/worker/io": () => ({ MessageChannel: constructorOf("MessageChannel") }),
    "internal/worker/js_transferable": () => host.load("transferable"),
    "internal/zip": zip,
  }),
);
