#include <list>

#include "tests/e2e/workspace/files.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

constexpr std::string_view kMakeLargeFile = R"(fs.writeFileSync("a", new Uint8Array(5e7));)";
constexpr std::string_view kCopyForEver = R"(for (;;) fs.copyFileSync("a", "b");)";

Json with_endless_writes(int timeout_ms) {
  return {{"timeoutMs", timeout_ms}, {"maxWriteBytes", 16 * kGiB}};
}

}  // namespace

TEST_CASE("another tenant's work on the disk does not time out a job's tiny writes") {
  const Daemon daemon;
  std::list<FileSession> hogs;
  for (int count = 0; count < 4; ++count) {
    FileSession& hog = hogs.emplace_back(daemon, Json{{"tenant", "hog"}});
    hog.eval(std::string(kMakeLargeFile));
  }
  for (FileSession& hog : hogs) {
    hog.client.start(hog.in(
        {text("console.log(); {}", kCopyForEver), "", with_endless_writes(60'000), R"("stream": true)"}));
    hog.client.incoming("event");
  }
  OpenSession modest(daemon, {{"tenant", "modest"}});
  modest.check({R"(for (let n = 0; n < 200; n++) require("fs").writeFileSync("f" + n, "x"); 1)",
                "",
                {{"timeoutMs", 500}}},
               {"1"});
}

TEST_CASE("the work on a job's files is its own time, and its CPU time") {
  const Daemon daemon;
  FileSession session(daemon);
  session.eval(std::string(kMakeLargeFile));
  const std::int64_t before_ms = cpu_time_ms(daemon.pid());
  const Json outcome = session.run({std::string(kCopyForEver), "", with_endless_writes(300)});
  check_outcome(outcome, {.error = "TIMEOUT"});
  CHECK(outcome["stats"]["cpuMs"].number() > static_cast<double>(cpu_time_ms(daemon.pid()) - before_ms) / 2);
}

TEST_CASE("maxWriteBytes counts every kind of write, for one job, and leaves the old content") {
  const Daemon daemon;
  FileSession session(daemon);
  session.eval(R"(fs.writeFileSync("a", "1234"))");
  for (const char* write :
       {R"(fs.writeFileSync("b", "1234"))", R"(fs.appendFileSync("b", "1234"))",
        R"(fs.copyFileSync("a", "b"))",
        R"(fs.writeSync(fs.openSync("b", fs.constants.O_CREAT | fs.constants.O_RDWR), "1234"))"}) {
    CAPTURE(write);
    session.check({text(R"(fs.rmSync("b", {{ force: true }});
                           [...[1, 2, 3].map(() => codeOf(() => {})), fs.readFileSync("b", "utf8").slice(-4)])",
                        write),
                   "",
                   {{"maxWriteBytes", 8}}},
                  {R"(["ok", "ok", "EDQUOT", "1234"])"});
  }
  session.check({R"(fs.writeFileSync("b", "123456789"))", "", {{"maxWriteBytes", 8}}},
                {.error = "RUNTIME", .message_has = "9 more would pass its 8B (limits.maxWriteBytes)"});
}

}  // namespace sandboxd::test
