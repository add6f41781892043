#include "tests/e2e/guest/scripts.h"

namespace sandboxd::test {

TEST_CASE("lines and columns refer to the text as sent") {
  check_failures({
      {"d => d.a.b", "RUNTIME", "reading 'b'", 1, 10},
      {"function (d) { return d.a.b }", "RUNTIME", "reading 'b'", 1, 27},
      {"1;\r\n  data.a.b", "RUNTIME", "reading 'b'", 2, 10},
      {"export default d => d.a.b", "RUNTIME", "reading 'b'", 1, 25},
      {"```ts\ntype A = { b?: { c: number } };\nconst a: A = {};\nreturn a.b!.c;\n```", "RUNTIME",
       "reading 'c'", 4, 13},
      {"enum E { A }; const x: Array<number> = [null as any][0].y", "RUNTIME", "reading 'y'", 1, 57},
      {"Prose.\n```js\nlet a = ;\n```", "SYNTAX", "Unexpected token ';'", 3, 9},
      {"const a: number = 1;\nconst b = ;", "SYNTAX", "Unexpected token", 2, 11},
      {"let a: number;\nlet a: string;", "SYNTAX", "already been declared", 2, 5},
      {"1;\nimport.meta.a.b", "RUNTIME", "reading 'b'", 2, 15},
      {"1;\nJSON.parse('{')", "RUNTIME", "JSON", 2, 6},
      {"\nfunction f() { f() }", "RUNTIME", "call stack", 2},
      {"await new Promise(() => setTimeout(() => {\n null.x }))", "RUNTIME", "reading 'x'", 2},
  });
}

TEST_CASE("a stack holds only the script's own frames, for the script too") {
  const Daemon daemon;
  const std::string thrower = "function inner(): never { throw new Error('no', { cause: 'why' }) }\n";
  const Json error = daemon.execute({thrower + "[1].map(() => inner())"})["error"];
  const std::string stack =
      "Error: no\n    at inner (script.js:1:33)\n    at script.js:2:15\n    at script.js:2:5";
  CHECK(error["stack"] == stack + "\nCaused by: why");
  CHECK(error["sourceLine"] == thrower.substr(0, thrower.size() - 1));
  CHECK(daemon.execute({"() => new Error('a').stack"})["value"] == "Error: a\n    at script.js:1:7");
}

TEST_CASE("a thrown value that is no error shows its content and its line") {
  check_failures({
      {"(data) => {\n throw { status: 404, reason: 'no such row' }; }", "RUNTIME", "no such row", 2},
      {"1;\nthrow null", "RUNTIME", "null", 2},
      {"async () => {\n await 1;\n throw { reason: 'late' };\n}", "RUNTIME", "late", 3},
      {"async () => {\n throw 'early';\n}", "RUNTIME", "early", 2},
      {"1;\nawait Promise.reject('refused')", "RUNTIME", "refused", 2},
      {"throw new Proxy({}, { get() { throw 1 }, ownKeys() { throw 1 }, getPrototypeOf() { throw 1 } })",
       "RUNTIME", "", 1},
      {"throw new Error('\\0'.repeat(1e6))", "RUNTIME", "...", 1},
  });
  const Json outcome = Daemon().execute({"await 1;\nif (data) throw 'this';\nif (!data) throw 'that';\n1"});
  CHECK(outcome["error"]["line"] == 3);
}

TEST_CASE("an error whose cause is known has a hint") {
  check_failures(
      {
          {"new WebSocket('x')", "RUNTIME", "WebSocket is not defined", 1, 1, "no network"},
          {"Deno.env", "RUNTIME", "Deno", 1, 1, "input is in data, rows"},
          {"import _ from 'lodash'; _", "RUNTIME", "lodash", 1, 15, "crypto"},
          {"await import('left-pad')", "RUNTIME", "left-pad", 1, 0, "The modules are"},
          {"import { nope } from 'path'", "RUNTIME", "nope", 1, 10, "basename"},
          {"path.join('a')", "RUNTIME", "path", 1, 1, "Import it"},
          {"await tools.serach()", "RUNTIME", "serach", 1, 0, "tools.echo"},
          {"await tools.files.read()", "RUNTIME", "read", 1, 0, "tools.echo"},
          {"await echo()", "RUNTIME", "echo", 1, 0, "tools.echo"},
          {"const data = data.rows", "RUNTIME", "data", 1, 14, "globalThis.data"},
          {"new Set<string>([])", "RUNTIME", "string", 1, 0, "typescript"},
          {"function f() {\n await g() }", "SYNTAX", "await", 2, 2, "async"},
          {"if (data) {", "SYNTAX", "end of input", 1, 0, "cut off"},
          {"def f(x):\n  return x", "SYNTAX", "", 1, 0, "Python"},
          {"await new Promise(() => {})", "RUNTIME", "nothing can settle", 0, 0, "resolve"},
      },
      R"("tools": ["echo"], "globals": {"rows": []})");
}

TEST_CASE("only a rejection that is never handled is a warning") {
  const Daemon daemon;
  check_outcome(daemon.execute({"Promise.reject(new Error('lost')); 1"}),
                {.value = "1", .log_has = "Unhandled rejection: Error: lost"});
  const Json late = daemon.execute(
      {"const p = Promise.reject(1); await new Promise(r => setTimeout(r)); await p.catch(() => 2)"});
  CHECK(late["value"] == 2);
  CHECK(late["logs"] == "[]"_json);
  CHECK(daemon.execute({"async () => { throw 1 }"})["logs"] == "[]"_json);
}

TEST_CASE("the runtime works after the script has wrecked the built-ins") {
  const std::string wreck = R"(
    const { defineProperty, ownKeys } = Reflect, set = new Set([1n]), map = new Map([[1, Uint8Array.of(5)]]);
    const error = new TypeError('mine'), trap = () => { throw 'trapped' }, realm = globalThis, base = Object.prototype;
    const targets = [JSON, Object, Reflect, Array, Math, ...[Object, Array, String, Function, Map, Set, WeakMap, RegExp,
      Error, Uint8Array, Uint8Array.__proto__].map((kind) => kind.prototype)];
    const slots = targets.flatMap((target) => ownKeys(target).filter((key) => key !== 'name').map((key) => ({ target, key })));
    for (const key of ['0', '1', 'get', 'value', 'next', 'hint', 'line']) slots.push({ target: base, key });
    for (const key of ['JSON', 'Object', 'Error', 'Promise', 'String', 'Number', 'BigInt', 'Uint8Array']) slots.push({ target: realm, key });
    for (let i = 0; i < slots.length; i++) defineProperty(slots[i].target, slots[i].key, { __proto__: null, get: trap, set: trap });
  )";
  const std::string tools = R"("tools": ["echo", "fail"])";
  check_cases({
      {"value",
       {wreck + "await tools.echo(set, map)", "", {}, tools},
       {.value = R"([[1],[[1,{"$bytes":"BQ=="}]]])"}},
      {"error",
       {wreck + "throw error"},
       {.error = "RUNTIME", .name = "TypeError", .line = 3, .message_has = "mine"}},
      {"tool", {wreck + "await tools.fail()", "", {}, tools}, {.error = "RUNTIME", .message_has = "failed"}},
  });
}

TEST_CASE("a script finds no way into the runtime, and no trace of a warm-up") {
  check_values({
      {"Error.prepareStackTrace = (_, sites) => sites.some((site) => site.getThis() || site.getFunction());"
       "new Error().stack",
       "false"},
      {"function f() { return f.caller }", "null"},
      {"({ toJSON: function f() { return [f.caller] } })", "[null]"},
      {"() => [typeof host, Reflect.ownKeys(this), this.constructor === Object]", R"(["undefined",[],true])"},
      {"[typeof tools, typeof dataProxy, __sandboxd.constructor === Object]",
       R"(["undefined","undefined",true])"},
  });
  CHECK(Daemon().execute({"typeof data"})["value"] == "undefined");
}

}  // namespace sandboxd::test
