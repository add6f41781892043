// Finds the web-platform tests that need no page, and joins each with its harness and its data.

import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The folders of WinterTC's Minimum Common API, less those that need a server. */
export const AREAS =
  `compression console dom/abort dom/events encoding fetch/api/body fetch/api/headers fetch/api/request
  fetch/api/response FileAPI hr-time html/webappapis performance-timeline streams url urlpattern user-timing wasm/webapi
  WebCryptoAPI webidl webmessaging xhr/formdata`.split(/\s+/);

const RENAMED = { "/resources/WebIDLParser.js": "/resources/webidl2/lib/webidl2.js" };

/** @type {(root: string, area: string) => string[]} */
export const testsIn = (root, area) => globSync(`${area}/**/*.any.js`, { cwd: root }).sort();

/**
 * @param {string} root of a checkout of the tests
 * @param {string} test its path there
 * @returns {{ path: string, source: string, files: Record<string, string> }} `files` is what it may fetch
 */
export function load(root, test) {
  const locate = (path) => (path.startsWith("/") ? join(root, RENAMED[path] ?? path) : join(root, dirname(test), path));
  const read = (path) => readFileSync(locate(path), "utf8");
  const own = read(`/${test}`);
  const helpers = Array.from(own.matchAll(/^\/\/ ?META: ?script=(\S+)/gm), ([, path]) => path);
  const source = [...helpers.filter((path) => existsSync(locate(path))).map(read), own].join("\n;\n");
  const mentioned = [
    ...Array.from(source.matchAll(/["'`]([\w./-]+\.json)["'`]/g), ([, path]) => path),
    ...(own.includes("idl_test(")
      ? Array.from(own.matchAll(/["']([\w-]+)["']/g), ([, name]) => `/interfaces/${name}.idl`)
      : []),
  ];
  const files = Object.fromEntries(
    mentioned.filter((path) => existsSync(locate(path))).map((path) => [path, read(path)]),
  );
  return { path: test, harness: read("/resources/testharness.js"), source, files };
}

/** Runs in a job, and in Node. Gives each subtest's name with its failure, which is null if it passed. */
export function runTest({ path, harness, source, files }) {
  const IDLE_MS = 5000;
  const { setInterval, clearInterval, process } = globalThis;
  const results = [];
  const evaluate = (0, eval);
  globalThis.self = globalThis;
  // As in Node's own runner, this tells idlharness which interfaces to expect.
  globalThis.Window = function Window() {};
  globalThis.GLOBAL = { isWindow: () => false, isWorker: () => false, isShadowRealm: () => false };
  globalThis.location = new URL(path, "https://wpt.invalid/");
  globalThis.fetch = async (name) => {
    if (!Object.hasOwn(files, name)) throw new TypeError(`there is no server for ${name}`);
    return new Response(files[name]);
  };
  for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, () => {});
  evaluate(harness);
  return new Promise((resolve) => {
    let lastResult = Date.now();
    const finish = () => (clearInterval(watch), resolve(results));
    // A subtest that never settles must not hide the others.
    const watch = setInterval(() => Date.now() - lastResult > IDLE_MS && finish(), 500);
    globalThis.add_result_callback(({ name, status, message }) => {
      lastResult = Date.now();
      results.push([name.toWellFormed(), status === 0 ? null : `${message}`.slice(0, 200).toWellFormed()]);
    });
    globalThis.add_completion_callback(finish);
    globalThis.setup({ allow_uncaught_exception: true });
    try {
      evaluate(source);
    } catch (error) {
      results.push(["(the file)", `${error}`]);
    }
  });
}
