#include <set>

#include "tests/support/cases.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {

TEST_CASE("function code is called with the data and its result comes back") {
  check_cases({
      {"filter",
       {"(data) => data.filter(d => d.risk > 90)",
        R"([{"name": "A", "risk": 95}, {"name": "B", "risk": 30}])"},
       {R"([{"name": "A", "risk": 95}])"}},
      {"function keyword", {"function (data) { return data + 1 }", "1"}, {"2"}},
      {"trailing comment", {"(data) => data.n + 1 // add one", R"({"n": 2})"}, {"3"}},
      {"comments and a semicolon", {"/* a */ // b\r\n(data) => data;\r\n", "false"}, {"false"}},
      {"byte order mark", {"\uFEFF(data) => data", "0"}, {"0"}},
      {"no data", {"(data) => data === undefined"}, {"true"}},
      {"null data", {"(data) => data === null", "null"}, {"true"}},
      {"no result", {"() => {}"}, {"null"}},
      {"thenable", {"() => ({ then: (resolve) => resolve(7) })"}, {"7"}},
      {"timer", {"() => new Promise((wake) => setTimeout(wake, 5, 'awake'))"}, {R"("awake")"}},
      {"a rejection that loses a race",
       {"async (data) => Promise.race([Promise.resolve('fast'), Promise.reject(new Error('slow'))])"},
       {R"("fast")"}},
      {"a rejection that nothing handles",
       {"async () => { Promise.reject(new Error('x')); return 1 }"},
       {"1"}},
  });
}

TEST_CASE("data and results are JSON as JavaScript reads and writes it") {
  check_cases({
      {"invalid date", {"(data) => ({ when: new Date('soon') })"}, {R"({"when": null})"}},
      {"what JSON lacks",
       {"() => ({ a: NaN, b: undefined, c: [undefined, () => 1] })"},
       {R"({"a": null, "c": [null, null]})"}},
      {"toJSON", {"() => ({ toJSON: () => 'mine' })"}, {R"("mine")"}},
      {"shared but not circular", {"() => { const a = [1]; return [a, a] }"}, {"[[1], [1]]"}},
      {"NUL", {"(data) => [data.s.length, data.s + '!']", R"({"s": "a\u0000b"})"}, {R"([3, "a\u0000b!"])"}},
      {"beyond ASCII",
       {"(data) => [data.length, data + 'é\u2028😀']", R"("ü😀")"},
       {R"([3, "ü😀é\u2028😀"])"}},
      {"lone surrogate in", {"(data) => data.charCodeAt(0)", R"("\ud83d")"}, {"55357"}},
      {"huge number", {"(data) => data.map(String)", "[1e999, -1e-999]"}, {R"(["Infinity", "0"])"}},
      {"__proto__ is a key",
       {"(data) => [Object.keys(data), data.x]", R"({"__proto__": {"x": 1}})"},
       {R"([["__proto__"], null])"}},
      {"JSON replaced", {"() => { JSON.stringify = () => '}'; return [1] }"}, {"[1]"}},
  });
}

TEST_CASE("a lone surrogate in a result reaches the client as it is") {
  const Daemon daemon;
  Client client = daemon.connect();
  client.start({"(data) => data.s.slice(0, 2)", R"({"s": "a\ud83d\ude00"})"});
  CHECK_CONTAINS(client.next_line().value(), R"("value":"a\ud83d")");
}

TEST_CASE("megabytes of data go in and come out whole") {
  const std::string rows = '[' + repeated(R"({"name":"é😀\n","n":-1.5},)", 100'000) + "null]";
  const Json outcome = Daemon().execute({"(data) => data", rows, no_hurry()});
  CHECK(outcome["value"] == Json::parse(rows));
}

TEST_CASE("the language's own libraries work under confinement, whatever the host's zone and locale") {
  const Daemon daemon({.environment = {"TZ=Asia/Kolkata", "LC_ALL=de_DE.UTF-8"}});
  check_cases(
      daemon,
      {
          {"local time is UTC",
           {"(data) => new Date(2024, 6, 1, 9).toISOString()"},
           {R"("2024-07-01T09:00:00.000Z")"}},
          {"the locale is en-US", {"() => (1234.5).toLocaleString()"}, {R"("1,234.5")"}},
          {"another zone and locale",
           {"(data) => new Date(0).toLocaleDateString('de-DE', { month: 'long', timeZone: 'Asia/Tokyo' })"},
           {R"("Januar")"}},
          {"collation and segments",
           {"() => [['z', 'ä'].sort(new Intl.Collator('de').compare), [...new "
            "Intl.Segmenter().segment('a😀')].length]"},
           {R"([["ä", "z"], 2])"}},
          {"prototypes are not frozen",
           {"(data) => { 'use strict'; function Oops() {} Oops.prototype = Object.create(Error.prototype);"
            " Oops.prototype.constructor = Oops; return new Oops().constructor.name; }"},
           {R"("Oops")"}},
          {"Atomics.wait",
           {"() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)"},
           {R"("timed-out")"}},
          {"hot code",
           {.code = "() => { let n = 0; for (let i = 0; i < 2e7; i++) n = (n + i) % 7; return n }",
            .limits = no_hurry()},
           {"1"}},
          {"Wasm memory", {"(data) => new WebAssembly.Memory({ initial: 1 }).buffer.byteLength"}, {"65536"}},
          {"Wasm compiled in the background",
           {"async (data) => { const made = await WebAssembly.instantiate(Uint8Array.of(0, 97, 115, 109, 1, "
            "0, 0, 0));"
            " return made.instance instanceof WebAssembly.Instance; }"},
           {"true"}},
          {"Wasm that reads out of bounds",
           {"(bytes) => new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports.f()",
            "[0,97,115,109,1,0,0,0, 1,5,1,96,0,1,127, 3,2,1,0, 5,3,1,0,1, 7,5,1,1,102,0,0, "
            "10,9,1,7,0,65,127,40,2,0,11]"},
           {.error = "RUNTIME", .name = "RuntimeError"}},
      });
}

TEST_CASE("console entries keep their order, level and text") {
  const Json outcome = Daemon().execute(
      {R"(() => { console.log('a', 1); console.info('b\n"'); console.warn('é'); console.error(''); console.debug(null) })"});
  CHECK(outcome["logs"] == R"([{"level": "log", "message": "a 1"}, {"level": "info", "message": "b\n\""},
                               {"level": "warn", "message": "é"}, {"level": "error", "message": ""},
                               {"level": "debug", "message": "null"}])"_json);
}

TEST_CASE("stats measure the job that they come with") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  const Json heavy =
      daemon.execute({.code = "async () => { const kept = new Array(5e6).fill(0.5);"
                              " await new Promise((wake) => setTimeout(wake, 100)); return kept.length }",
                      .limits = no_hurry()})["stats"];
  CAPTURE(heavy);
  CHECK(heavy["wallMs"].number() >= 100);
  CHECK(heavy["cpuMs"].number() > 0);
  CHECK(heavy["cpuMs"].number() < heavy["wallMs"].number() - 50);
  CHECK(heavy["queueMs"].number() >= 0);
  CHECK(heavy["toolCalls"] == 0);
  CHECK(heavy["toolWaitMs"] == 0);
  CHECK(heavy["heapMb"].number() >= 38);
  CHECK(heavy["peakMemoryMb"].number() >= 38);
  // Enough of them that one is in the heavy job's cgroup.
  for (int job = 0; job < 4; ++job) CHECK(daemon.execute({"() => 1"})["stats"]["peakMemoryMb"].number() < 30);
}

TEST_CASE("nothing is carried from one job to the next") {
  const Daemon daemon({.settings = {"pool.warm=1"}});
  const Job job{R"(() => {
    const found = [typeof leak, ({}).leak, [].map.leak, Symbol.for('a').leak, RegExp.$1 === 'leak'];
    globalThis.leak = Object.prototype.leak = 1;
    /(leak)/.exec('leak');
    return found;
  })"};
  for (int round = 0; round < 5; ++round)
    check_outcome(daemon.execute(job), {R"(["undefined", null, null, null, false])"});
}

TEST_CASE("every job has its own id and its own random numbers") {
  const Daemon daemon;
  std::set<double> numbers;
  std::set<std::string> ids;
  for (int round = 0; round < 30; ++round) {
    const Json outcome = daemon.execute({"() => [Math.random(), Math.random()]"});
    for (const Json& number : outcome["value"].elements()) numbers.insert(number.number());
    ids.insert(outcome["jobId"].string());
  }
  CHECK(ids.size() == 30);
  REQUIRE(numbers.size() == 60);
  CHECK(*numbers.begin() >= 0);
  CHECK(*numbers.rbegin() < 1);
}

}  // namespace sandboxd::test
