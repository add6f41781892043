#include "tests/support/sessions.h"

namespace sandboxd::test {

TEST_CASE("every kind of top-level declaration lasts into later jobs") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"const a = 1, { b, c: [d = 4, ...e] } = { b: 2, c: [undefined, 5] }\nlet f\n[1].length; var "
                 "g = await 7;"
                 "class H { static n = 8 }\nfunction i() { return 9 }"},
                {.value = "null"});
  session.check({"import { join } from 'node:path'; import * as util from 'util'; export const j = 10"},
                {.value = "null"});
  session.check(
      {"for (var k = 0; k < 11; k++); if (k) var l = 12; else l = 0; try { var m = 13 } finally {}"},
      {.value = "null"});
  session.check({"enum Kind { A, B }\nconst n: number = 14"}, {.value = "null"});
  session.check({"'use strict'; const o = 15; return o", "", {}, R"("form": "body")"}, {.value = "15"});
  session.check(
      {"[a, b, d, e, f, g, H.n, i(), i.name, join('x', 'y'), typeof util.format, j, k, l, m, Kind.B, n, o]"},
      {.value = R"([1, 2, 4, [5], null, 7, 8, 9, "i", "x/y", "function", 10, 11, 12, 13, 1, 14, 15])"});
}

TEST_CASE("what is not at the top level does not last") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"{ const a = 1 } for (let b = 0; b < 1; b++); (() => { var c = 1 })()"}, {.value = "null"});
  session.check({"data => { const d = 1 }"}, {.value = "null"});
  session.check({"[typeof a, typeof b, typeof c, typeof d].join()"},
                {.value = R"("undefined,undefined,undefined,undefined")"});
}

TEST_CASE("a name can be declared again, and earlier functions see the new value") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check(
      {"const rate = 1; function tax() { return rate } function total() { return tax() * 10 } total()"},
      {.value = "10"});
  session.check({"const rate = 2; total()"}, {.value = "20"});
  session.check({"function tax() { return 3 }"}, {.value = "null"});
  session.check({"total()"}, {.value = "30"});
  session.check({"var count = 1; var count; let rate; [count, rate]"}, {.value = "[1, null]"});
  session.check({"const count = count + 1; class rate {}; [count, rate.name]"}, {.value = R"([2, "rate"])"});
}

TEST_CASE("declaring a function in a session never runs it, and one that is an expression is called") {
  const Daemon daemon;
  OpenSession session(daemon);
  for (const char* code :
       {"function main() { throw 1 }", "async function f() { throw 1 }", "const main = () => { throw 1 }"}) {
    session.check({code}, {.value = "null"});
  }
  session.check({"d => [d, typeof f]", "5"}, {.value = R"([5, "function"])"});
  session.check({"function (d) { return d }", "6"}, {.value = "6"});
}

TEST_CASE("a job that throws keeps the session's variables, and its own so far") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"const a = 1;\nconst b = a.x.y;"}, {.error = "RUNTIME", .line = 2, .column = 15});
  session.check({"const = 1"}, {.error = "SYNTAX"});
  session.check({"await new Promise(() => {})"}, {.error = "RUNTIME"});
  session.check({"'x'.repeat(99)", "", {{"maxResultBytes", 10}}}, {.error = "OUTPUT_TOO_LARGE"});
  session.check({"new ArrayBuffer(2 ** 31)"}, {.error = "MEMORY"});
  session.check({"const down = () => down(); down()"}, {.error = "RUNTIME"});
  session.check({"a"}, {.value = "1"});
}

TEST_CASE("a job's inputs are its own, unless it declares their names") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check(
      {"const echo = tools.echo; [data, extra]", "1", {}, R"("globals": {"extra": 2}, "tools": ["echo"])"},
      {.value = "[1, 2]"});
  session.check({"[typeof data, typeof extra, typeof tools].join()"},
                {.value = R"("undefined,undefined,undefined")"});
  session.check({"await echo(1)"}, {.error = "RUNTIME", .message_has = "does not have the tool"});
  session.check({"await echo(1)", "", {}, R"("tools": ["fail", "echo"])"}, {.value = "[1]"});
  session.check({"const data = [3]"}, {.value = "null"});
  session.check({"data"}, {.value = "[3]"});
  session.check({"data", "4"}, {.value = "4"});
  session.check({"data"}, {.value = "null"});
}

TEST_CASE("a job's timers, microtasks and tool calls end with it") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"let ticks = 0; setInterval(() => ticks++, 1); setTimeout(() => { throw 1 }); "
                 "setImmediate(() => ticks++); null"},
                {.value = "null"});
  session.check({"await new Promise((wake) => setTimeout(wake, 20)); ticks"}, {.value = "0"});
  session.check({"(async () => { for (;;) { ticks++; await null } })(); null"}, {.value = "null"});
  session.check({"(async () => { for (;;) { ticks++; await null } })(); throw 1"}, {.error = "RUNTIME"});
  session.check({"const before = ticks; await new Promise((wake) => setTimeout(wake, 5)); ticks - before"},
                {.value = "0"});
  for (int round = 0; round < 20; ++round) {
    session.check(
        {"tools.echo('late').then(() => ticks = -1); for (const end = Date.now() + 3; Date.now() < end;); 0",
         "",
         {},
         R"("tools": ["echo"])"},
        {.value = "0"});
    session.check({"[await tools.echo('fresh'), ticks < 0]", "", {}, R"("tools": ["echo"])"},
                  {.value = R"([["fresh"], false])"});
  }
}

TEST_CASE("a promise can be kept for a later job, and an earlier job cannot answer for a later one") {
  const Daemon daemon;
  OpenSession session(daemon);
  session.check({"const later = (async () => { await null; await null; return 5 })()"}, {.value = "null"});
  session.check({"await later"}, {.value = "5"});
  session.check({"const { promise, resolve } = Promise.withResolvers(); await promise; 'earlier'"},
                {.error = "RUNTIME"});
  session.check({"resolve(); await new Promise((wake) => setTimeout(wake, 5)); 'later'"},
                {.value = R"("later")"});
}

TEST_CASE("sessions share nothing with each other or with plain jobs") {
  const Daemon daemon;
  OpenSession one(daemon);
  OpenSession other(daemon);
  one.check({"const secret = Array.prototype.leak = 1"}, {.value = "null"});
  const Job probe{"[typeof secret, typeof [].leak].join()"};
  other.check(probe, {.value = R"("undefined,undefined")"});
  CHECK(one.client.call("session.close", {{"session", one.id}})["closed"] == true);
  check_outcome(daemon.execute(probe), {.value = R"("undefined,undefined")"});
}

}  // namespace sandboxd::test
