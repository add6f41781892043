#include "tests/e2e/guest/scripts.h"

namespace sandboxd::test {

TEST_CASE("a result is converted where JSON would lose it, whether it is small or large") {
  const Script kValues[] = {
      {"2n ** 64n", R"({"$bigint":"18446744073709551616"})"},
      {"[2n ** 53n - 1n, -(2n ** 53n), Object(1n)]",
       R"([9007199254740991,{"$bigint":"-9007199254740992"},1])"},
      {"{ ids: new Set([1, 2]), mean: 0 / 0, raw: Uint8Array.of(5), gone: undefined }",
       R"({"ids":[1,2],"mean":null,"raw":{"$bytes":"BQ=="}})"},
      {"new Set([new Set([1])])", "[[1]]"},
      {"new Map([['a', 1], ['__proto__', 2]])", R"({"a":1,"__proto__":2})"},
      {"new Map([['a', 1], [2, 3n]])", R"([["a",1],[2,3]])"},
      {"Buffer.from('abcd').subarray(1, 3)", R"({"$bytes":"YmM="})"},
      {"new ArrayBuffer(1)", R"({"$bytes":"AA=="})"},
      {"new DataView(new ArrayBuffer(3), 2)", R"({"$bytes":"AA=="})"},
      {"[Float32Array.of(0.5), BigInt64Array.of(1n)]", "[[0.5],[1]]"},
      {"Object.assign(new RangeError('no'), { code: 1 })", R"({"name":"RangeError","message":"no"})"},
      {"[new Date(0), Object(1), Object('a'), Object(true), () => 1, JSON.rawJSON('12')]",
       R"(["1970-01-01T00:00:00.000Z",1,"a",true,null,12])"},
      {"new (class { a = 1 })()", R"({"a":1})"},
      {"{ $bytes: 'x', gone: undefined }", R"({"$literal":{"$bytes":"x"}})"},
      {"{ $literal: { $bigint: 1 } }", R"({"$literal":{"$literal":{"$literal":{"$bigint":1}}}})"},
      {"{ $bytes: 'x', more: 1 }", R"({"$bytes":"x","more":1})"},
      {"{ get n() { return data.push(0) }, s: new Set() }", R"({"n":3,"s":[]})"},
      {"[{ toJSON: () => data.push(0) }, 1n]", "[3,1]"},
      {"[new Proxy({ n: 0 }, { get: (_, key) => key === 'n' ? data.push(0) : undefined }), 1n]",
       R"([{"n":3},1])"},
      {"{ toJSON: () => [JSON.stringify(new Set([1])), 'toJSON' in new Map()] }", R"(["{}",false])"},
      {"(Object.freeze(Set.prototype), new Set([1]))", "[1]"},
      {"{ p: Promise.resolve(1) }", R"({"p":{}})", "p is a promise"},
  };
  std::vector<Case> cases;
  for (const auto& [code, value, log] : kValues) {
    const std::string expression = code;
    cases.push_back({code, {"return " + expression, "[1, 2]"}, {.value = value, .log_has = log}});
    cases.push_back({"after many numbers: " + expression,
                     {"return [...Array(300).fill(0), " + expression + "]", "[1, 2]"},
                     {.value = '[' + repeated("0,", 300) + value + ']', .log_has = log}});
  }
  check_cases(cases);
}

TEST_CASE("a cycle's error names its path") {
  check_failures({
      {"const a = { rows: [{}] }; a.rows[0]['my list'] = a.rows; a", "RUNTIME",
       R"(result.rows[0]["my list"] refers back to result.rows)"},
      {"const a = Array(300).fill(0); a.push(a); a", "RUNTIME", "result[300] refers back to result"},
      {"const m = new Map(); m.set('m', m)", "RUNTIME", "result.m refers back"},
  });
  check_values({{"const a = [1n]; [a, a]", "[[1],[1]]"}});
}

TEST_CASE("a result far past its limits is refused before it fills the memory") {
  check_failures({
      {"Array(1e6).fill('x'.repeat(1000))", "OUTPUT_TOO_LARGE", "larger", 0, 0, "maxResultBytes"},
      {"new Array(2 ** 32 - 1)", "OUTPUT_TOO_LARGE", "larger"},
      {"let a = [1]; for (let i = 0; i < 40; i++) a = [a, a]; a", "OUTPUT_TOO_LARGE", "larger"},
      {"new Uint8Array(1e8)", "OUTPUT_TOO_LARGE", "larger"},
      {"let a = []; for (let i = 0; i < 1e5; i++) a = [a]; a", "OUTPUT_TOO_LARGE", "1000 levels"},
      {"({ get a() { return this.a } })", "RUNTIME", "call stack", 1},
  });
}

TEST_CASE("tags in the input arrive as values, and a malformed one is named") {
  check_cases({
      {"tags",
       {"d => [d.a[0] instanceof Uint8Array, d.a[0][0], typeof d.b, typeof big]",
        R"({"a": [{"$bytes": "BQ=="}], "b": {"$bigint": "-1"}})",
        {},
        R"("globals": {"big": {"$bigint": "1"}})"},
       {.value = R"([true,5,"bigint","bigint"])"}},
      {"look-alike",
       {"d => [typeof d.$bytes, d]", R"({"$literal": {"$bytes": "x"}})"},
       {.value = R"(["string",{"$literal":{"$bytes":"x"}}])"}},
      {"__proto__",
       {"d => [d.length, typeof d.__proto__]", R"({"__proto__": {"$bigint": "1"}})"},
       {.value = R"([null,"bigint"])"}},
      {"bad bytes",
       {"1", R"({"a": [{"$bytes": "!"}]})"},
       {.error = "INVALID_DATA", .message_has = "data.a[0] is a $bytes"}},
      {"bad integer", {"1", R"({"$bigint": "0x1"})"}, {.error = "INVALID_DATA", .message_has = "digits"}},
      {"constant",
       {"1", "", {}, R"("globals": {"NaN": 1})"},
       {.error = "INVALID_DATA", .message_has = "globals.NaN"}},
  });
}

TEST_CASE("only an integer that loses digits adds a warning") {
  const Daemon daemon;
  check_outcome(daemon.execute({"d => [String(d.id), Number.isSafeInteger(d.id)]",
                                R"({"a": "\\", "id": 9007199254740993})"}),
                {.value = R"(["9007199254740992",false])", .log_has = "9007199254740993"});
  const Json quiet =
      daemon.execute({"1", R"([9007199254740992, "\" 9007199254740993", 0.9007199254740993123])"});
  CHECK(quiet["logs"] == "[]"_json);
}

}  // namespace sandboxd::test
