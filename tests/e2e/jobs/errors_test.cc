#include "tests/support/cases.h"

namespace sandboxd::test {

TEST_CASE("an error gives its line and column in the code as sent") {
  check_cases({
      {"thrown by V8",
       {"(data) => {\n  const user = data.user;\n  return user.name;\n}", "{}"},
       {.error = "RUNTIME", .name = "TypeError", .line = 3, .column = 15, .message_has = "name"}},
      {"on the first line",
       {"() => missing"},
       {.error = "RUNTIME", .name = "ReferenceError", .line = 1, .column = 7}},
      {"on the first line of a function",
       {"function () { missing }"},
       {.error = "RUNTIME", .line = 1, .column = 15}},
      {"with CRLF", {"() => {\r\n\r\n  missing;\r\n}"}, {.error = "RUNTIME", .line = 3, .column = 3}},
      {"after await",
       {"async () => {\n  await 1;\n  throw new RangeError('late');\n}"},
       {.error = "RUNTIME", .name = "RangeError", .line = 3}},
      {"inside a builtin",
       {"() => {\n  return JSON.parse('{');\n}"},
       {.error = "RUNTIME", .name = "SyntaxError", .line = 2}},
      {"in a timer",
       {"() => new Promise(() => setTimeout(() => {\n  missing;\n}))"},
       {.error = "RUNTIME", .line = 2}},
      {"syntax",
       {"(data) => {\n  return 1 +;\n}"},
       {.error = "SYNTAX", .name = "SyntaxError", .line = 2, .column = 13}},
      {"syntax at the end", {"(data) => {\n  return 1;"}, {.error = "SYNTAX", .line = 2}},
  });
}

TEST_CASE("whatever a script throws is RUNTIME") {
  const Expected runtime{.error = "RUNTIME"};
  check_cases({
      {"numeric message",
       {"(data) => { throw Object.assign(new Error(), { message: 503 }); }"},
       {.error = "RUNTIME", .message_has = "503"}},
      {"string", {"() => { throw 'plain' }"}, {.error = "RUNTIME", .message_has = "plain"}},
      {"null", {"() => { throw null }"}, runtime},
      {"undefined", {"() => Promise.reject()"}, runtime},
      {"symbol", {"() => { throw Symbol('s') }"}, runtime},
      {"no prototype", {"() => { throw Object.create(null) }"}, runtime},
      {"getter that throws",
       {"() => { throw Object.defineProperty(new Error(), 'message', { get() { throw 1 } }) }"},
       runtime},
      {"revoked proxy",
       {"() => { const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); throw proxy }"},
       runtime},
      {"huge message", {"() => { throw new Error('\\0'.repeat(5e6)) }"}, runtime},
      {"huge name", {"() => { throw Object.assign(new Error(), { name: 'x'.repeat(5e6) }) }"}, runtime},
      {"lone surrogate", {"() => { throw new Error('\\ud83d') }"}, runtime},
      {"endless recursion",
       {"(data) => { const down = (n) => down(n + 1) + 1; return down(0); }"},
       {.error = "RUNTIME", .name = "RangeError"}},
      {"recursion through a builtin", {"() => { const down = () => [1].map(down); return down() }"}, runtime},
      {"circular result",
       {"(data) => { const root = { kids: [] }; root.kids.push({ root }); return root; }"},
       runtime},
      {"result that throws",
       {"() => ({ get total() { throw new Error('late') } })"},
       {.error = "RUNTIME", .message_has = "late"}},
      {"never settles", {"async (data) => { await new Promise(() => {}); return 1; }"}, runtime},
      {"its timer was cleared",
       {"() => new Promise((wake) => clearTimeout(setTimeout(wake, 1e6)))"},
       runtime},
  });
}

TEST_CASE("code that starts with the function keyword is read as it was written" * doctest::may_fail()) {
  check_cases({
      {"named async function", {"async function run(data) { return await data }", "[1]"}, {"[1]"}},
      {"syntax in a function",
       {"function (data) {\n  return 1 +;\n}"},
       {.error = "SYNTAX", .line = 2, .column = 13}},
      {"code that would close a wrapper", {"1), (() => 2"}, {.error = "SYNTAX", .line = 1}},
  });
}

TEST_CASE("a script that changes the prototypes still has its error reported" * doctest::may_fail()) {
  check_cases({
      {"poisoned toJSON",
       {"() => { Object.prototype.toJSON = () => 5; throw new Error('real') }"},
       {.error = "RUNTIME", .message_has = "real"}},
  });
}

TEST_CASE("a script cannot choose its error code by what it throws") {
  const Expected runtime{.error = "RUNTIME"};
  check_cases({
      {"words", {"() => { throw new Error('Script execution timed out: out of memory') }"}, runtime},
      {"a buffer's words", {"() => { throw new RangeError('Array buffer allocation failed') }"}, runtime},
      {"Wasm's words",
       {"() => { throw new RangeError('WebAssembly.Memory(): could not allocate memory') }"},
       runtime},
      {"a syntax error", {"() => eval('1 +')"}, runtime},
      {"fields",
       {"() => { throw Object.assign(new Error(), { code: 'WORKER_CRASHED', isSystemError: true, retryable: "
        "true }) }"},
       runtime},
      {"another error after a refused allocation",
       {"() => { try { new ArrayBuffer(2 ** 31) } catch {} throw new TypeError('mine') }"},
       {.error = "RUNTIME", .message_has = "mine"}},
  });
}

TEST_CASE("code is refused when it is empty or just over the size limit") {
  const auto code_of = [](std::size_t bytes) { return "() => 1 //" + std::string(bytes - 10, 'x'); };
  const Expected invalid{.error = "INVALID_CODE"};
  check_cases(Daemon({.settings = {"input.max_code=1KB"}}),
              {{"empty", {""}, invalid},
               {"blank", {"  \n"}, invalid},
               {"at the limit", {code_of(1024)}, {"1"}},
               {"at the limit, with escapes", {"() => 1" + std::string(1017, '\n')}, {"1"}},
               {"over", {code_of(1025)}, invalid},
               {"over in bytes only", {code_of(1023) + "é"}, invalid}});
}

TEST_CASE("data and results may nest as deep as the limit and no deeper") {
  const auto nested = [](std::size_t depth) { return repeated("[", depth) + repeated("]", depth); };
  const std::string nest = "(depth) => { let a = []; while (--depth) a = [a]; return a }";
  check_cases({{"data at the limit", {"(data) => data", nested(1000)}, {nested(1000)}},
               {"data over", {"() => 1", nested(1001)}, {.error = "INVALID_DATA"}},
               {"data far over", {"() => 1", nested(500'000)}, {.error = "INVALID_DATA"}},
               {"result over", {nest, "1001"}, {.error = "OUTPUT_TOO_LARGE"}},
               {"result far over", {nest, "200000"}, {.error = "OUTPUT_TOO_LARGE"}}});
}

TEST_CASE("the daemon logs each job by its id, and never its code or data") {
  const Daemon daemon;
  for (const char* code : {"(data) => { console.log(data); return data /* secret */ }",
                           "(data) => { throw new Error(data) }", "secret secret"}) {
    CHECK(daemon.eventually_logs(daemon.execute({code, R"("secret")"})["jobId"].string()));
  }
  CHECK_FALSE(daemon.log().contains("secret"));
}

}  // namespace sandboxd::test
