#include "policy/limits.h"

#include <map>

#include "tests/support/cases.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

using Scripts = std::map<std::string, std::string>;

void check_each(const Scripts& scripts, const Json& limits, const Expected& expected) {
  const Daemon daemon;
  for (const auto& [name, code] : scripts)
    check_cases(daemon, {{name, {.code = code, .limits = limits}, expected}});
  check_serves(daemon);
}

Json memory(std::int64_t megabytes) {
  return {{"timeoutMs", 30'000}, {"memoryMb", megabytes}};
}

}  // namespace

TEST_CASE("the timeout holds whatever a script does") {
  check_each({{"await loop", "async (data) => { for (;;) await null; }"},
              {"getter in the result", "(data) => ({ get total() { for (;;); } })"},
              {"getter in the error",
               "() => { throw Object.defineProperty(new Error(), 'message', { get() { for (;;); } }) }"},
              {"backtracking", R"((data) => /^(\w+\s?)+$/.test('w'.repeat(60) + '?'))"},
              {"log flood", "(data) => { for (let n = 0; ; n++) console.log('step', n); }"},
              {"inside a builtin", "() => Array.prototype.includes.call({ length: 2 ** 50 }, 1)"},
              {"blocked", "() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)"},
              {"asleep", sleeping_job().code}},
             {{"timeoutMs", 150}}, {.error = "TIMEOUT"});
}

TEST_CASE("a timeout says which limit was passed, comes no sooner than it, and keeps the log") {
  const Daemon daemon;
  const Json wall = daemon.execute({.code = sleeping_job().code, .limits = {{"timeoutMs", 200}}});
  check_outcome(wall, {.error = "TIMEOUT", .message_has = "wall"});
  CHECK(wall["stats"]["wallMs"].number() >= 200);

  const Json cpu =
      daemon.execute({.code = spinning_job().code, .limits = {{"timeoutMs", 300'000}, {"cpuMs", 100}}});
  check_outcome(cpu, {.error = "TIMEOUT", .message_has = "CPU", .log_has = "started"});
  CHECK(cpu["stats"]["cpuMs"].number() >= 100);

  check_outcome(
      daemon.execute({.code = "() => { console.log('before'); for (;;); }", .limits = {{"timeoutMs", 500}}}),
      {.error = "TIMEOUT", .log_has = "before"});
}

TEST_CASE("time spent asleep is not CPU time") {
  check_each({{"timer", "() => new Promise((wake) => setTimeout(wake, 300, 1))"}}, {{"cpuMs", 100}}, {"1"});
}

TEST_CASE("a script that fills the heap is MEMORY") {
  check_each({{"one array", "(data) => new Array(2e8).fill(0.5).length"},
              {"endless push", "(data) => { const out = []; for (;;) out.push(out.length); }"},
              {"objects", "() => { for (let list = null; ; ) list = { list } }"},
              {"map", "() => { const map = new Map(); for (let n = 0; ; n++) map.set(n, n) }"},
              {"one string", "() => 'x'.repeat(4e8).toUpperCase().length"},
              {"beyond V8's largest array", "() => 'x'.repeat(2 ** 28).split('').length"}},
             memory(64), {.error = "MEMORY"});
}

TEST_CASE("a script that fills memory outside the heap is MEMORY") {
  check_each(
      {{"typed arrays",
        "(data) => { const held = []; for (;;) held.push(new Uint8Array(1 << 20).fill(7)); }"},
       {"one buffer", "() => new ArrayBuffer(2 ** 31).byteLength"},
       {"one buffer, after await", "async () => { await 1; return new Float64Array(2 ** 28).length }"},
       {"shared buffer", "() => new SharedArrayBuffer(2 ** 31).byteLength"},
       {"resized buffer", "() => new ArrayBuffer(1, { maxByteLength: 2 ** 31 }).resize(2 ** 31)"},
       {"Wasm memory", "() => new WebAssembly.Memory({ initial: 30000 }).buffer.byteLength"},
       {"Wasm memory that grows",
        "() => { const memory = new WebAssembly.Memory({ initial: 1 }); for (;;) memory.grow(100) }"},
       {"ICU objects", "() => { const held = []; for (;;) held.push(new Intl.DateTimeFormat('de')) }"}},
      memory(64), {.error = "MEMORY"});
}

TEST_CASE("a script may use its memory limit, and not more than the headroom beyond it") {
  const Daemon daemon;
  for (const std::string code :
       {"(mb) => new Uint8Array(mb << 20).fill(1).length >> 20",
        "(mb) => Array.from({ length: mb }, () => new Array(1 << 17).fill(0.5)).length",
        "(mb) => new Uint8Array(new WebAssembly.Memory({ initial: mb * 16 }).buffer).fill(1).length >> 20"}) {
    check_cases(daemon,
                {{code, {code, "60", memory(64)}, {"60"}},
                 {code, {code, std::to_string(64 + kMemoryHeadroomMb + 8), memory(64)}, {.error = "MEMORY"}},
                 {code, {code, "190", memory(200)}, {"190"}}});
  }
}

TEST_CASE("memory that was given back or refused does not count") {
  check_cases({
      {"garbage buffers",
       {.code = "() => { let n = 0; for (let k = 0; k < 100; k++) n += new Uint8Array(2e7).fill(1).length; "
                "return n }",
        .limits = memory(128)},
       {"2000000000"}},
      {"garbage arrays",
       {.code = "() => { let n = 0; for (let k = 0; k < 40; k++) n += new Array(1e6).fill(0.5).length; "
                "return n }",
        .limits = memory(32)},
       {"40000000"}},
      {"caught", {"() => { try { new ArrayBuffer(2 ** 31) } catch { return 'went on' } }"}, {R"("went on")"}},
      {"the least memory", {.code = "() => 1", .limits = memory(1)}, {"1"}},
  });
}

TEST_CASE("garbage does not count beside a buffer or Wasm memory") {
  const auto beside = [](std::string_view held) {
    return Job{text("const held = {}.fill(1); for (let k = 0; k < 15; k++) "
                    "Array.from({{length: 1e5}}, (_, i) => ({{i, name: 'row ' + i + k, v: [i, i * 1.5]}})); "
                    "held.length >> 20",
                    held),
               "", memory(128)};
  };
  const Daemon daemon;
  for (const char* held :
       {"new Uint8Array(88 << 20)", "new Uint8Array(new WebAssembly.Memory({initial: 1408}).buffer)"}) {
    const Json outcome = daemon.execute(beside(held));
    check_outcome(outcome, {"88"});
    // One that is collected only when the kernel refuses it memory survives by luck.
    CHECK(outcome["stats"]["peakMemoryMb"].number() < 128 + kMemoryHeadroomMb - 8);
  }
}

TEST_CASE("Intl objects that are garbage do not count") {
  const auto often = [](int times, std::string_view expression, int memory_mb) {
    return Job{text("for (let k = 0; k < {}; k++) {}; 'done'", times, expression), "", memory(memory_mb)};
  };
  const Expected done{R"("done")"};
  check_cases({
      {"dates", often(8000, "new Date(k).toLocaleDateString(['en-US'], {month: 'long'})", 32), done},
      {"formatters", often(5000, "new Intl.DateTimeFormat('de', {dateStyle: 'full'}).format(k)", 8), done},
      {"segments",
       {"const text = 'Hello world. '.repeat(1500), segmenter = new Intl.Segmenter('en', {granularity: "
        "'sentence'}); "
        "for (let k = 0; k < 10000; k++) segmenter.segment(text); 'done'",
        "", memory(32)},
       done},
  });
}

TEST_CASE("data that does not fit in the memory limit is MEMORY") {
  check_cases({{"objects",
                {"(data) => data.length", '[' + repeated("{},", 3'000'000) + "{}]", memory(8)},
                {.error = "MEMORY"}}});
}

TEST_CASE("a result may be as large as the limit in bytes and no larger") {
  const Json limits{{"maxResultBytes", 1000}};
  const Expected too_large{.error = "OUTPUT_TOO_LARGE"};
  check_cases({{"at the limit", {"() => 'x'.repeat(998)", "", limits}, {'"' + std::string(998, 'x') + '"'}},
               {"one over", {"() => 'x'.repeat(999)", "", limits}, too_large},
               {"far over", {"() => 'x'.repeat(2000)", "", limits}, too_large},
               {"over as UTF-8", {"() => 'é'.repeat(500)", "", limits}, too_large},
               {"over the default", {"() => 'x'.repeat(5 << 20)", "", no_hurry()}, too_large}});
}

TEST_CASE("a log is cut at its limit, between characters, and says so") {
  const Daemon daemon;
  const auto logged = [&](const std::string& statement) {
    const Json outcome =
        daemon.execute({"() => { " + statement + "; return 1 }", "", {{"maxLogBytes", 101}}});
    CHECK(outcome["value"] == 1);
    return outcome;
  };
  const Json whole = logged("console.log('x'.repeat(101))");
  CHECK(whole["logs"][0]["message"] == repeated("x", 101));
  CHECK(whole["logsTruncated"] != true);

  const Json cut = logged("console.log('é'.repeat(51))");
  CHECK(cut["logs"][0]["message"] == repeated("é", 50));
  CHECK(cut["logsTruncated"] == true);

  const Json empty_entries = logged("for (let n = 0; n < 1e4; n++) console.log('')");
  CHECK(empty_entries["logs"].elements().size() <= 101);
  CHECK(empty_entries["logsTruncated"] == true);
}

TEST_CASE("the operator's defaults apply to a job that names no limits") {
  check_cases(Daemon({.settings = {"limits.max_result=4B"}}),
              {{"default", {"() => 12345"}, {.error = "OUTPUT_TOO_LARGE"}},
               {"named", {"() => 12345", "", {{"maxResultBytes", 5}}}, {"12345"}}});
}

}  // namespace sandboxd::test
