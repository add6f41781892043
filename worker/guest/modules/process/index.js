// `process`. It tells nothing about the host.

import * as Level from "tables:EntryLevel";
import { checkInteger, checkType, codedError, wrongType } from "../../globals/errors.js";
import { lifecycle } from "../../globals/lifecycle.js";
import { performance } from "../../globals/performance.js";
import { nextTick } from "../../globals/ticks.js";
import { pendingTimers } from "../../globals/timers.js";
import { withLazyMembers } from "../lazy_members.js";
import { fact } from "../node/facts.js";
import { requireFromNode } from "../node/library.js";
import { unavailable } from "../unavailable_function.js";
import { inputStream, outputStream } from "./stdio.js";

const NANOSECONDS = 1_000_000_000n;

const EventEmitter = requireFromNode("events");
const { emit, listenerCount } = EventEmitter.prototype;
const { apply } = Reflect;
const { assign, defineProperties, getOwnPropertyDescriptors, keys } = Object;
const versions = fact("versions");

/** @type {Record<PropertyKey, string>} */
const variables = {};
/** @type {Record<string, string>} those of the variables that came with the job, and so go with it */
let givenVariables = {};
/** @type {number | undefined} */
let exitCode;
let isExiting = false;
/** @type {object | undefined} */
let input;

/** @param {[number, number]} [earlier] */
function hrtime(earlier) {
  if (earlier !== undefined && !Array.isArray(earlier)) throw wrongType("time", "an instance of Array", earlier);
  const time = hrtime.bigint() - (earlier ? BigInt(earlier[0]) * NANOSECONDS + BigInt(earlier[1]) : 0n);
  return [Number(time / NANOSECONDS), Number(time % NANOSECONDS)];
}
// The host's clock would tell when it booted.
const clockStart = host.now();
hrtime.bigint = () => NANOSECONDS + BigInt(Math.round((host.now() - clockStart) * 1e6));

/** @param {unknown} code */
function setExitCode(code) {
  const number = typeof code === "string" && code !== "" && Number.isInteger(+code) ? +code : code;
  if (number !== undefined && number !== null) {
    checkInteger("code", /** @type {number} */ (number), Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  }
  exitCode = /** @type {number | null | undefined} */ (number) ?? undefined;
}

/** @param {unknown} [code] */
function exit(code) {
  if (code !== undefined) setExitCode(code);
  lifecycle.exit();
  // In a session V8 stops the script as this error is made. It is seen only while a profile's libraries load.
  throw codedError(Error, "ERR_PROCESS_EXIT", "process.exit was called outside a job");
}

/** @param {string} directory */
function chdir(directory) {
  checkType("directory", directory, "string");
  const resolved = requireFromNode("path").resolve(directory);
  if (resolved !== "/") requireFromNode("fs").accessSync(`${resolved}/`);
  lifecycle.directory = resolved;
}

/**
 * @param {string | Error} warning
 * @param {string | { type?: string, code?: string }} [type]
 * @param {unknown} [code]
 */
function emitWarning(warning, type, code) {
  const details = typeof type === "object" ? type : { type, code: typeof code === "string" ? code : undefined };
  const name = typeof details?.type === "string" ? details.type : "Warning";
  if (typeof warning !== "string" && !(warning instanceof Error)) {
    throw wrongType("warning", "of type string or an instance of Error", warning);
  }
  /** @type {any} */
  const error =
    typeof warning === "string" ? Object.assign(new Error(warning), { name, code: details?.code }) : warning;
  if (error.name === "DeprecationWarning" && process.noDeprecation) return;
  host.log(Level.warn, `${error.code ? `[${error.code}] ` : ""}${error.name}: ${error.message}`);
  if (observer.listensFor("warning")) nextTick(observer.emit, "warning", error);
}

function memoryUsage() {
  const [heapTotal, heapUsed, external] = host.memoryUsage();
  return { rss: heapTotal + external, heapTotal, heapUsed, external, arrayBuffers: external };
}
memoryUsage.rss = () => memoryUsage().rss;

/** @param {{ user: number, system: number }} [earlier] */
const cpuUsage = (earlier) => ({ user: host.cpuMicroseconds() - (earlier?.user ?? 0), system: 0 });

/** @param {unknown} path */
function loadEnvFile(path = ".env") {
  const found = host.load("dotenv").parseEnv(requireFromNode("fs").readFileSync(path, "utf8"));
  assign(variables, { ...found, ...variables });
}

const getActiveResourcesInfo = () => [
  ...Array(pendingTimers.timeouts).fill("Timeout"),
  ...Array(pendingTimers.immediates).fill("Immediate"),
];

// As `os.userInfo` has it.
const userId = () => 1000;

export const process = Object.assign(new EventEmitter(), {
  allowedNodeEnvironmentFlags: new Set(),
  arch: "x64",
  argv: ["/bin/node", "/script.js"],
  argv0: "node",
  config: { variables: {} },
  env: new Proxy(variables, { set: (target, name, value) => Reflect.set(target, name, `${value}`) }),
  execArgv: [],
  execPath: "/bin/node",
  features: {},
  pid: 1,
  platform: "linux",
  ppid: 0,
  release: { name: "node" },
  title: "node",
  version: `v${versions.node}`,
  versions,

  chdir,
  cpuUsage,
  cwd: () => lifecycle.directory,
  emitWarning,
  exit,
  getActiveResourcesInfo,
  /** @param {string} id */
  getBuiltinModule: (id) => host.load("smallModules").builtinModule(id),
  getegid: userId,
  geteuid: userId,
  getgid: userId,
  getgroups: () => [userId()],
  getuid: userId,
  hrtime,
  loadEnvFile,
  memoryUsage,
  nextTick,
  resourceUsage: () => ({
    userCPUTime: cpuUsage().user,
    systemCPUTime: 0,
    maxRSS: Math.round(memoryUsage.rss() / 1024),
  }),
  setSourceMapsEnabled() {},
  umask: () => 0o022,
  uptime: () => performance.now() / 1000,
});
for (const name of ["abort", "binding", "dlopen", "execve", "kill"]) {
  process[name] = unavailable(`process.${name}`);
}
Object.defineProperties(process, {
  exitCode: { get: () => exitCode, set: setExitCode, enumerable: true },
  stdin: { get: () => (input ??= inputStream()), enumerable: true, configurable: true },
  [Symbol.toStringTag]: { value: "process", writable: true, configurable: true },
});
withLazyMembers(process, { stdout: () => outputStream(1), stderr: () => outputStream(2) });

/** @type {import("../../globals/lifecycle.js").Observer} */
const observer = {
  begin() {
    exitCode = undefined;
    isExiting = false;
    const names = keys(givenVariables);
    for (let index = 0; index < names.length; index++) {
      if (variables[names[index]] === givenVariables[names[index]]) delete variables[names[index]];
    }
    givenVariables = lifecycle.env ?? {};
    defineProperties(variables, getOwnPropertyDescriptors(givenVariables));
    input = undefined;
  },
  beforeExit: () => observer.emit("beforeExit", exitCode ?? 0),
  exit(status) {
    exitCode = status ?? exitCode;
    const isFirst = !isExiting;
    isExiting = true;
    if (isFirst && observer.listensFor("exit")) observer.emit("exit", exitCode ?? 0);
    return exitCode ?? 0;
  },
  listensFor: (event) => apply(listenerCount, process, [event]) > 0,
  emit: (...values) => apply(emit, process, values),
};

observer.begin();
lifecycle.observer = observer;
