#include <algorithm>
#include <filesystem>

#include "base/os/files.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"
#include "tests/support/sessions.h"

namespace sandboxd::test {
namespace {

// memory.atomic.wait32 without a timeout, on a shared memory of its own.
constexpr const char* kWaitInWasm =
    "new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.fromHex("
    "'0061736d0100000001040160000003020100050401030101080100' + '0a0f010d0041004100427ffe0102001a0b')))";

Json with_memory(int memory_mb) {
  return {{"memoryMb", memory_mb}, {"timeoutMs", 300'000}, {"cpuMs", 300'000}};
}

}  // namespace

TEST_CASE("whatever one tenant holds, another's job runs") {
  struct Load {
    std::string name;
    Job job;
    int copies;
    // The status once the load has taken all that it can.
    int active;
    int waiting;
  };
  const std::string fill =
      "globalThis.held = new Uint8Array(120e6).fill(1); await (" + sleeping_job().code + ")()";
  for (const Load& load : std::vector<Load>{
           {"sleepers that ask for the most memory", {sleeping_job().code, "", with_memory(800)}, 9, 9, 9},
           {"sleepers that fill their memory", {fill, "", no_hurry()}, 12, 7, 7},
           {"more sleepers than slots", sleeping_job(), 140, 124, 124},
           {"Atomics.wait",
            {"Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", "", no_hurry()},
            8,
            8,
            8},
           {"a wait in WebAssembly", {kWaitInWasm, "", no_hurry()}, 8, 8, 8},
           {"loops", spinning_job(), 4, 2, 0}}) {
    CAPTURE(load.name);
    const Daemon daemon(
        {.settings = {"pool.memory_budget=1300MB", "pool.max_active=128", "pool.max_busy=2"}});
    Client greedy = daemon.connect();
    for (int copy = 0; copy < load.copies; ++copy) greedy.start(load.job);
    daemon.await_status("activeCount", load.active);
    daemon.await_status("waitingCount", load.waiting);
    check_outcome(daemon.execute({.code = "() => 1", .more = R"("tenant": "other")"}), {"1"});
  }
}

TEST_CASE("a thousand jobs wait at once, and all go on") {
  const Daemon daemon(
      {.settings = {"pool.memory_total=8GB", "log.level=error", "confinement.core_dumps=true"}});
  Client client = daemon.connect();
  std::vector<int> ids(1000);
  for (int& id : ids) id = client.start({"() => tools.approve()", "", no_hurry(), R"("tools": ["approve"])"});
  std::vector<Json> calls(ids.size());
  for (Json& call : calls) call = client.incoming("tool");
  daemon.await_status("waitingCount", ids.size());
  for (const Json& call : calls)
    client.send_line(Json{{"jsonrpc", "2.0"}, {"id", call["id"]}, {"result", 1}}.str());
  for (const int id : ids) REQUIRE(client.result(id)["value"] == 1);
  REQUIRE(eventually([&] { return daemon.workers("ending").empty(); }));
  const std::filesystem::directory_iterator descriptors(text("/proc/{}/fd", daemon.status()["pid"].str()));
  CHECK(std::ranges::distance(descriptors) < 1000);
}

TEST_CASE("sleepers that wake and fill their memory never hold more than the budget between them") {
  const Daemon daemon({.settings = {"pool.memory_budget=400MB"}});
  Client client = daemon.connect();
  const Job job{
      "const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));"
      "await sleep(300); const from = Date.now(), held = new Uint8Array(110e6).fill(1);"
      "await sleep(50); [from, Date.now(), held[0]]",
      "", no_hurry()};
  std::vector<int> ids(12);
  for (int& id : ids) id = client.start(job);
  std::vector<Json> spans;
  spans.reserve(ids.size());
  for (const int id : ids) spans.push_back(client.result(id)["value"]);
  for (const Json& span : spans) {
    const auto overlaps = [&](const Json& other) {
      return other[0].number() <= span[0].number() && span[0].number() < other[1].number();
    };
    CHECK(std::ranges::count_if(spans, overlaps) <= 3);
  }
}

TEST_CASE("a job that needs most of the budget wakes beside a later one of its tenant's") {
  const Daemon daemon({.settings = {"pool.memory_budget=1GB"}});
  Client client = daemon.connect();
  const int large = client.start({"() => tools.approve()", "", with_memory(700), R"("tools": ["approve"])"});
  const Json call = client.incoming("tool");
  const RunningJob later = start_job(daemon, sleeping_job());
  daemon.await_status("waitingCount", 2);
  client.send_line(Json{{"jsonrpc", "2.0"}, {"id", call["id"]}, {"result", 1}}.str());
  check_outcome(client.result(large), {"1"});
}

TEST_CASE("answers that pile up while a job waits for a turn are not its MEMORY") {
  const Daemon daemon({.settings = {"pool.max_busy=1"}});
  Client client = daemon.connect();
  const int id = client.start({"() => Promise.all([1, 2, 3, 4].map(() => tools.read()))", "", with_memory(1),
                               R"("tools": ["read"])"});
  std::vector<Json> calls(4);
  for (Json& call : calls) call = client.incoming("tool");
  const RunningJob hog = start_spinning(daemon);
  for (const Json& call : calls)
    client.send_line(
        Json{{"jsonrpc", "2.0"}, {"id", call["id"]}, {"result", std::string(600 * kKiB, 'x')}}.str());
  check_outcome(client.result(id), {.error = "QUEUE_TIMEOUT", .message_has = "answers"});
}

TEST_CASE("a worker that waits is capped at what it holds") {
  SKIP_UNLESS(host_offers_cgroups(), kNoCgroups);
  const Daemon daemon;
  const RunningJob job = start_job(daemon, sleeping_job());
  const CgroupPlace place = *cgroups_of(job.worker).memory;
  CHECK(eventually(
      [&] { return std::stoll(must(read_file(memory_cap_file(place.version, place.folder)))) < 16 * kMiB; }));
}

TEST_CASE("idle sessions are evicted by what they hold, and not by what they once held") {
  const Daemon daemon({.settings = {"pool.memory_budget=500MB"}});
  const Json params{{"limits", {{"memoryMb", 200}}}};
  OpenSession once_large(daemon, params);
  OpenSession still_large(daemon, params);
  once_large.check(
      {"var kept = 1; { const all = new Uint8Array(19e7).fill(1); all.buffer.transfer(0) } kept"}, {"1"});
  still_large.check({"var kept = new Uint8Array(12e7).fill(1); 1"}, {"1"});
  check_outcome(daemon.execute({"() => 1", "", with_memory(450)}), {"1"});
  once_large.check({"kept"}, {"1"});
  CHECK(still_large.run({"typeof kept"})["stateReset"] == true);
}

}  // namespace sandboxd::test
