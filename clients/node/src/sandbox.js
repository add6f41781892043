"use strict";

/** @import * as api from "./index.js" */
/** @typedef {(session: api.Session) => unknown} Scope */

const { Client } = require("./daemon/client.js");
const { refuseUnknown } = require("./daemon/options.js");
const { orThrow } = require("./failures.js");
const { executeJob } = require("./job.js");
const { Session } = require("./session.js");
const { entriesOf } = require("./tools/handlers.js");

/**
 * What is no object is passed on, for the daemon to name.
 * @template {object} T
 * @param {T | undefined} defaults
 * @param {T | undefined} given
 * @returns {T}
 */
function layOver(defaults, given) {
  if (given != null && (typeof given !== "object" || Array.isArray(given))) return given;
  const entries = given instanceof Map ? [...given] : Object.entries(given ?? {});
  return /** @type {T} */ ({ ...defaults, ...Object.fromEntries(entries.filter(([, value]) => value != null)) });
}

/** @implements {api.Sandbox} */
class Sandbox {
  #client;
  #defaults;
  #isolation;

  /** @param {api.SandboxOptions} [options] */
  constructor({ env, isolation, language, limits, locale, network, profile, tenant, timeZone, ...connection } = {}) {
    this.#defaults = { env, language, limits, locale, network, profile, tenant, timeZone };
    this.#isolation = isolation;
    refuseUnknown(connection, [...Object.keys(this.#defaults), "isolation"]);
    this.#client = new Client(connection);
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.ExecuteOptions} [options]
   */
  execute(code, data, options) {
    const isolation = options?.isolation ?? this.#isolation;
    return executeJob(this.#client, code, data, { ...this.#withDefaults(options), isolation });
  }

  /**
   * @param {string} code
   * @param {unknown} [data]
   * @param {api.ExecuteOptions} [options]
   */
  async run(code, data, options) {
    return orThrow(await this.execute(code, data, options)).value;
  }

  /**
   * @param {api.SessionOptions | Scope} [options]
   * @param {Scope} [scope]
   * @returns {Promise<any>}
   */
  async session(options, scope) {
    if (typeof options === "function") return this.session({}, options);
    const opened = await this.#client.ask("session.open", { ...this.#withDefaults(options) }, { isRepeatable: false });
    const session = new Session(this.#client, opened.session);
    if (!scope) return session;
    try {
      return await scope(session);
    } finally {
      await session.close();
    }
  }

  /**
   * @param {string} id
   * @param {{ tenant?: string }} [options]
   */
  attach(id, options) {
    if (typeof id !== "string") throw new TypeError("A session's id must be a string.");
    return new Session(this.#client, id, options?.tenant ?? this.#defaults.tenant);
  }

  get affinity() {
    return this.#client.affinity;
  }

  /** @param {api.DescribeOptions} [options] */
  async describe(options) {
    const tools = options?.tools == null ? undefined : entriesOf(options.tools);
    const params = { ...this.#withDefaults(options), tenant: undefined, approve: undefined, tools };
    return this.#client.ask("describe", params, { isRepeatable: true });
  }

  /**
   * @param {string} query
   * @param {api.SearchOptions} options
   */
  async searchTools(query, options) {
    const { language, profile } = this.#withDefaults(options);
    const params = { ...options, language, profile, query, tools: entriesOf(options?.tools) };
    return this.#client.ask("tools.search", params, { isRepeatable: true });
  }

  /** @param {api.CallOptions} [options] */
  status(options) {
    return this.#client.ask("status", { ...options }, { isRepeatable: true });
  }

  close() {
    return this.#client.close();
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  /**
   * What is undefined counts as not given, so that it never lifts a default limit.
   * @param {api.Terms} [options]
   * @returns {api.Terms}
   */
  #withDefaults(options) {
    const { env, language, limits, locale, network, profile, tenant, timeZone } = this.#defaults;
    return {
      ...options,
      env: env ? layOver(env, options?.env) : options?.env,
      language: options?.language ?? language,
      limits: layOver(limits, options?.limits),
      locale: options?.locale ?? locale,
      network: options?.network ?? network,
      profile: options?.profile ?? profile,
      tenant: options?.tenant ?? tenant,
      timeZone: options?.timeZone ?? timeZone,
    };
  }
}

exports.Sandbox = Sandbox;
