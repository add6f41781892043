#include "tests/e2e/guest/scripts.h"

namespace sandboxd::test {

TEST_CASE("a lone function is called with the data") {
  check_values({
      {"d => d.length", "2"},
      {"// Counts.\nasync (d) => d.length; /* done */", "2"},
      {"function (d) { return d.length }", "2"},
      {"async function count(d) { return d.length };", "2"},
      {"function fact(d, n = 4) { return n ? n * fact(d, n - 1) : 1 }", "24"},
      {"(d => d.length)", "2"},
      {"([a, b] = (0, [])) => a + b", "3"},
      {"d => ['import duty; require(x)', '```js'].length", "2"},
      {"const k = 3;\nfunction (d) { return k * d.length }", "6"},
      {"async (data) => new Promise((wake) => setTimeout(wake, 5, 'awake'))", R"("awake")"},
  });
}

TEST_CASE("code that only starts like a lone function runs once, as a script") {
  check_values({
      {"d => 0, data.push(3)", "3"},
      {"d => 0; data.push(3)", "3"},
      {"d => {}\ndata.push(3)", "3"},
      {"function (d) { return data.push(3) }(0)", "3"},
      {"function f() { return data.push(3) }\nf()", "3"},
      {"function f() { return 1 } /* */ data.push(3) /* */", "3"},
      {"function f() { return 1 }\nfunction f() { return 2 }\nf()", "2"},
  });
  check_failures(
      {{"d => 1); (2", "SYNTAX", "Unexpected token ')'", 1, 7}, {"1 }); (function () {", "SYNTAX", "'}'"}});
}

TEST_CASE("a script's value is its return or its last expression") {
  check_values({
      {"const total = data.reduce((a, b) => a + b);\ntotal * 2", "6"},
      {"const n = await Promise.resolve(2);\nif (n) return n + 1;\nreturn 0;", "3"},
      {"const data = [1, 2, 3];\ndata.length", "3"},
      {"Promise.resolve(4) // later", "4"},
      {"'text'", R"("text")"},
      {"twice(2);\nfunction twice(n) { return 2 * n }", "4"},
      {"if (data.length > 5) 'many'; else { 'few' }", R"("few")"},
      {"try { null.x } catch { 7 } finally { 8 }", "7"},
      {"const a = 1;\n{ a, b: 2 }", R"({"a":1,"b":2})"},
      {"{ const a = 1; a }", "1"},
      {"for await (const n of data) if (n > 1) return n", "2"},
      {"using r = { [Symbol.dispose]() { data.push(3) } };\ndata", "[1,2,3]"},
      {"\xEF\xBB\xBF#!/usr/bin/env node\r\n1 + 1\r\n", "2"},
      {"loose = 1; loose", "1"},
      {"'use strict';\n(function () { return this === undefined })()", "true"},
      {"// nothing", "null"},
      {"const f = d => 1; f", "null", "The value is a function"},
  });
}

TEST_CASE("code that only declares things runs its one function, or main") {
  check_values({
      {"function twice(n) { return n * 2 }\nasync function main(d) { return twice(d[1]) }", "4"},
      {"const k = 3; class A {}\nconst scale = (d) => d[1] * k;", "6"},
      {"function a() {}\nexport function b(d) { return d[1] }", "2"},
      {"function a() { return 1 }\nfunction b() { return 2 }", "null", "Name one main"},
      {"function main() { return 1 }\nconst result = main();", "null", "ends with a declaration"},
      {"function main() { return 1 }\nconst other = Math.main;", "1"},
  });
}

TEST_CASE("a default export is the value, and is called if it is a function") {
  check_values({
      {"export default async function (rows) { return rows.length }", "2"},
      {"export default function f(d) { return d.length * k }\nconst k = 2;", "4"},
      {"export const k = 2\nexport default (d => d.length * k)", "4"},
      {"export default { a: await 1 }", R"({"a":1})"},
      {"const f = d => d[0], g = 0;\nexport { g, f as default }", "1"},
      {"module.exports = (d) => d.length", "2"},
      {"function a() {}\nfunction main() { return 5 }\nmodule.exports = { a, main };", "5"},
      {"function f() { return 6 }\nif (require.main === module) f()", "6"},
  });
}

TEST_CASE("every kind of import gives the built-in modules") {
  check_values({
      {"import { createHash } from \"node:crypto\";\n"
       "return createHash(\"sha256\").update(\"abc\").digest(\"hex\").slice(0, 8);",
       R"("ba7816bf")"},
      {"const early = join('a', 'b')\nimport p, { join, sep as s } from 'path'\nimport * as all from "
       "'node:path'\n"
       ";[early, s, p === require('path'), all.default === p]",
       R"(["a/b","/",true,true])"},
      {"async () => (await import('node:path')).basename('/a/b')", R"("b")"},
      {"try { require('left-pad') } catch (e) { e.code }", R"("MODULE_NOT_FOUND")"},
      {"() => Buffer.from('hey').toString('hex')", R"("686579")"},
      {"() => new URL('https://example.com/p?q=a%20b').searchParams.get('q')", R"("a b")"},
      {"console.log('%d rows', 2, { a: [1] })", "null", "2 rows { a: [ 1 ] }"},
  });
}

TEST_CASE("the code in a Markdown fence is run") {
  check_values({
      {"Here is the code:\n```js\nreturn 6 * 7;\n```\nIt multiplies.", "42"},
      {"```\nd => d.length\n```", "2"},
      {"Here's `it`, for src/*.js:\r\n\r\n  ```JavaScript title=a\r\n  `${1}`\r\n  ```\r\n", R"("1")"},
      {"Input:\n```json\n[1]\n```\nCode: ```js\n3\n```\nOutput:\n```\n4\n```", "3"},
      {"~~~js\n5\n~~~", "5"},
      {"```js 6```", "6"},
      {"```js\n7```", "7"},
      {"```js\n8", "8"},
      {"9\n```\n", "9"},
      {"```js\n1\n```\nor\n```js\n2\n```", "1", "Only the first"},
      {"```js\n/*\n```\n*/\n10\n```", "10"},
  });
  check_failures({{"Try:\n```python\nprint(1)\n```", "SYNTAX", "python", 2}});
}

TEST_CASE("a fence inside a string or a comment is not one") {
  check_values({
      {"const s = `\n\\`\\`\\`js\n1\n\\`\\`\\`\n`;\ns.length", "13"},
      {"/*\n```js\n1\n```\n*/\n2", "2"},
      {"const n: number = 2;\n/*\n```js\n1\n```\n*/\nn", "2"},
      {"const s = `\n~~~js\n1\n~~~\n`;\ns.length", "13"},
      {"// ```js\n'```js'.length", "5"},
  });
  check_failures({{"/*\n```js\n1\n```\n*/\nconst = 2", "SYNTAX", "'='", 6}});
}

TEST_CASE("TypeScript runs in every shape") {
  check_values({
      {"interface Row { n: number }\nenum Kind { A, B }\nconst f = (r: Row): number => r.n + Kind.B;\nf({ n: "
       "1 } as Row)",
       "2"},
      {"(d: number[]): number => d.length", "2"},
      {"type D = number[];\nasync function (d: D) { return d.length }", "2"},
      {"const a: number = 1;\n{ a, b: a as number, c: 3 }", R"({"a":1,"b":1,"c":3})"},
      {"class P<T> { constructor(private x: T) {} get = () => this.x }\nnew P<number>(3).get()", "3"},
      {"So:\n```ts\nimport type { A } from 'a';\nimport { B } from 'b';\nimport { sep } from 'path';\n"
       "const b: B = await sep;\nexport default (d: A) => b satisfies B\n```",
       R"("/")"},
  });
}

TEST_CASE("a TypeScript namespace holds values") {
  check_values({
      {"namespace Tax { export const rate = 0.2 }\nTax.rate", "0.2"},
      {"namespace A.B { const hidden: number = 1; export function f() { return hidden } }\n"
       "[A.B.f(), Object.keys(A.B)]",
       R"([1,["f"]])"},
      {"namespace N { export let n = 1; export const up = () => ++n }\nN.n = 5; N.up(); N.n", "6"},
      {"namespace N { export const a = 1 }\nnamespace N { export const b = a + 1 }\nN", R"({"a":1,"b":2})"},
      {"class C {}\nnamespace C { export enum E { X = 3 } export class D { e = E.X } }\nnew C.D()",
       R"({"e":3})"},
      {"namespace T { export type A = 1; export interface B {} }\ndeclare namespace D { const d: 1 }\n"
       "[typeof T, typeof D]",
       R"(["undefined","undefined"])"},
      {"export namespace O { export namespace I { export const i = 4 } }\nfunction main() { return O.I.i }",
       "4"},
      {"module M { export const m: number = 5 }\ndeclare module 'x' { const y: 1 }\nM.m", "5"},
      {"const namespace = 1, N = 2;\nnamespace\nN", "2"},
  });
  check_failures({{"namespace N {\n  export const a: number = data.x.y }", "RUNTIME", "reading 'y'", 2, 35}});
}

TEST_CASE("the language or the fence's label settles what parses as both") {
  constexpr auto kBoth = "const f = (x) => x, T = 1;\nf<T>(5)";
  check_values({{kBoth, "false"}, {"```ts\nconst f = (x) => x, T = 1;\nf<T>(5)\n```", "5"}});
  check_values({{kBoth, "5"}, {"d => Array.of<number>(5)", "[5]"}}, R"("language": "typescript")");
}

TEST_CASE("in the form body only a return gives a value") {
  check_values({{"x = params.n", "null"},
                {"d => 1", "null"},
                {"function main() { return 1 }", "null"},
                {"return await params.n", "1"}},
               R"("form": "body", "globals": {"params": {"n": 1}})");
}

}  // namespace sandboxd::test
