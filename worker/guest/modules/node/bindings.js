// What Node's modules ask of its C++, by the name that they give `internalBinding`.

import { queueMicrotask } from "../../globals/microtasks.js";
import { bytesOf, types } from "../../globals/types.js";
import { withLazyMembers } from "../lazy_members.js";
import { ENCODINGS, STATE_LAYOUT } from "./decoder_state.js";
import { fact } from "./facts.js";

/** @typedef {Record<string, (require: (id: string) => any) => any>} Table */

const constants = withLazyMembers({}, { fs: () => fact("fs"), os: () => fact("os"), zlib: () => fact("zlib") });
const ONLY_ENUMERABLE = 2;
const SKIP_SYMBOLS = 16;

/** @param {Promise<unknown>} promise */
async function markPromiseAsHandled(promise) {
  try {
    await promise;
  } catch {
    // That is all it takes.
  }
}

/** @type {Table} */
export const bindings = Object.assign(
  Object.create(null),
  /** @satisfies {Table} */ ({
    async_context_frame: () => ({
      getContinuationPreservedEmbedderData: host.asyncContext,
      setContinuationPreservedEmbedderData: host.setAsyncContext,
    }),
    blob: () => host.load("blobBinding"),
    buffer: (require) => ({
      kMaxLength: 2 ** 31 - 1,
      /** @type {(target: ArrayBuffer, at: number, source: ArrayBuffer, start: number, size: number) => void} */
      copyArrayBuffer: (target, at, source, start, size) =>
        new Uint8Array(target).set(new Uint8Array(source, start, size), at),
      /** @type {(first: unknown, second: unknown) => number} */
      compare: (first, second) => require("buffer").Buffer.compare(bytesOf(first), bytesOf(second)),
    }),
    constants: () => constants,
    diagnostics_channel: () => ({ linkNativeChannel() {} }),
    encoding_binding: (require) => require("internal/url"),
    errors: () => ({
      /** @param {unknown} error */
      triggerUncaughtException: (error) =>
        queueMicrotask(() => {
          throw error;
        }),
    }),
    fs: () => ({}),
    messaging: () => ({ DOMException: host.loadGlobal("DOMException") }),
    // No native code makes entries.
    performance: () => ({ constants: {}, setupObservers() {} }),
    stream_wrap: () => ({}),
    string_decoder: () => {
      /** @param {"decode" | "flush"} name */
      const later = (name) => (/** @type {Uint8Array} */ state, /** @type {ArrayBufferView} */ chunk) =>
        host.load("stringDecoderBinding")[name](state, chunk);
      return { ...STATE_LAYOUT, encodings: ENCODINGS, decode: later("decode"), flush: later("flush") };
    },
    timers: () => ({ getLibuvNow: host.now }),
    types: () => types,
    url: (require) => require("internal/url"),
    url_pattern: () => ({}),
    util: (require) => ({
      constants: { ONLY_ENUMERABLE, SKIP_SYMBOLS, kPending: 0 },
      getPromiseDetails: host.promiseDetails,
      privateSymbols: {},
      /** @type {(target: object, id: string, names: string[]) => void} */
      defineLazyProperties(target, id, names) {
        withLazyMembers(target, Object.fromEntries(names.map((name) => [name, () => require(id)[name]])));
      },
      /** @type {(value: object, filter: number) => PropertyKey[]} */
      getOwnNonIndexProperties(value, filter) {
        const keys = host.namedKeys(value, (filter & ONLY_ENUMERABLE) !== 0);
        return filter & SKIP_SYMBOLS ? keys.filter((key) => typeof key === "string") : keys;
      },
      // Node warns of a deprecated function only outside packages.
      isInsideNodeModules: () => true,
      markPromiseAsHandled: (/** @type {Promise<unknown>} */ promise) => void markPromiseAsHandled(promise),
      get getCallSites() {
        return host.load("callSites").getCallSites;
      },
      parseEnv: (/** @type {string} */ text) => host.load("dotenv").parseEnv(text),
    }),
    uv: () => ({
      getErrorMap: () => new Map(fact("errors")),
      /** @param {number} number */
      getErrorMessage: (number) => new Map(fact("errors")).get(number)?.[1] ?? `Unknown system error ${number}`,
    }),
    zlib: () => host.load("zlibBinding"),
  }),
);
