#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "base/os/files.h"
#include "base/strings.h"
#include "tests/e2e/history/sql.h"
#include "tests/support/cases.h"

namespace sandboxd::test {
namespace {

std::string ids_in(const Daemon& daemon, const Json& params = {}) {
  std::vector<std::string> ids;
  for (const Json& job : daemon.connect().call("history", params)["jobs"].elements())
    ids.push_back(job["jobId"].string());
  return join(ids, " ");
}

std::string run_job(const Daemon& daemon) {
  const Json outcome = daemon.execute({"() => 1"});
  REQUIRE(outcome["value"] == 1);
  return outcome["jobId"].string();
}

bool warns_of(const Daemon& daemon, std::string_view part) {
  return daemon.status()["warnings"].str().contains(part);
}

std::ptrdiff_t times_logged(const Daemon& daemon, std::string_view part) {
  REQUIRE(daemon.eventually_logs(part));
  const std::string log = daemon.log();
  return std::ranges::count_if(split(log, "\n"), [&](std::string_view line) { return line.contains(part); });
}

struct stat status_of(const std::string& path) {
  struct stat status{};
  REQUIRE(::stat(path.c_str(), &status) == 0);
  return status;
}

}  // namespace

TEST_CASE("the history holds a job's outcome, stats and hash, and nothing of its code, data or error") {
  const Daemon daemon;
  const Json failed = daemon.execute({"d => { console.log('SECRET'); throw new Error(d) }",
                                      R"("SECRET")",
                                      {},
                                      R"("tenant": "'); DROP TABLE jobs; --")"});
  daemon.execute({"1", "", {}, R"("session": "SECRET")"});
  daemon.execute({"abc"});

  const Json jobs = daemon.connect().call("history")["jobs"];
  CHECK(jobs[0]["codeSha256"] == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(jobs[1]["inSession"] == true);
  CHECK(jobs[2]["jobId"] == failed["jobId"]);
  CHECK(jobs[2]["error"] == R"({"code": "RUNTIME", "isSystemError": false})"_json);
  for (const char* figure :
       {"wallMs", "cpuMs", "queueMs", "toolWaitMs", "toolCalls", "heapMb", "peakMemoryMb"})
    CHECK(jobs[2]["stats"][figure] == failed["stats"][figure]);
  CHECK(jobs[2]["tenant"] == "'); DROP TABLE jobs; --");
  CHECK(jobs[2]["profile"] == "default");
  CHECK(jobs[2]["uid"] == ::geteuid());

  const std::string file = daemon.state_dir() + "/history.db";
  CHECK(run_sql(file, "SELECT count(*) FROM jobs") == "3\n");
  CHECK_FALSE(must(read_file(file)).contains("SECRET"));
  CHECK((status_of(file).st_mode & ALLPERMS) == 0600);
  CHECK((status_of(daemon.state_dir()).st_mode & ALLPERMS) == 0700);
}

TEST_CASE("jobs reach the file unasked, and the last ones when the daemon stops") {
  const TempFolder state;
  {
    const Daemon daemon({.state_dir = state.path()});
    ids_in(daemon);
    run_job(daemon);
    CHECK(eventually([&] { return run_sql(state / "history.db", "SELECT count(*) FROM jobs") == "1\n"; }));
    run_job(daemon);
  }
  CHECK(run_sql(state / "history.db", "SELECT count(*) FROM jobs") == "2\n");
}

TEST_CASE("a history of version 1 is read, filtered, summed up and added to") {
  const TempFolder state;
  run_sql(state / "history.db", kVersion1File);
  const Daemon daemon({.state_dir = state.path()});
  const Json first = daemon.connect().call("history", {{"jobId", "aa-1"}})["jobs"][0];
  CHECK(first["profile"] == "pdf");
  CHECK(first["inSession"] == true);
  CHECK(first["codeSha256"] == "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1eff");
  CHECK(first["stats"] == R"({"wallMs": 10, "cpuMs": 1.5, "queueMs": 0.25, "toolWaitMs": 4, "toolCalls": 2,
                              "heapMb": 3.5, "peakMemoryMb": 20})"_json);

  CHECK(ids_in(daemon, {{"filter", "ok"}}) == "aa-1");
  CHECK(ids_in(daemon, {{"filter", "timeout"}}) == "aa-5");
  CHECK(ids_in(daemon, {{"filter", "oom"}}) == "aa-3 aa-2");
  CHECK(ids_in(daemon, {{"filter", "user"}}) == "aa-5 aa-3");
  CHECK(ids_in(daemon, {{"filter", "system"}}) == "aa-4 aa-2");
  CHECK(ids_in(daemon, {{"filter", "QUEUE_FULL"}}) == "aa-4");
  CHECK(ids_in(daemon, {{"tenant", "acme"}, {"lastMs", kHourMs}}) == "aa-3");
  CHECK(ids_in(daemon, {{"limit", 2}}) == "aa-5 aa-4");
  CHECK(daemon.connect().call("history", {{"limit", 4}})["more"] == true);
  CHECK(daemon.connect().call("history", {{"limit", 5}})["more"] == false);

  const Json metrics = daemon.connect().call("metrics");
  CHECK(metrics["okCount"] == 1);
  CHECK(metrics["userErrorCount"] == 2);
  CHECK(metrics["systemErrorCount"] == 2);
  CHECK(metrics["errors"]["TIMEOUT"] == 1);
  CHECK(metrics["wallMs"] == R"({"mean": 1265, "p50": 20, "p90": 5000, "p99": 5000, "max": 5000})"_json);
  CHECK(metrics["tenants"][0]["uid"] == 1001);
  CHECK(daemon.connect().call("metrics", {{"lastMs", kHourMs}})["jobCount"] == 4);

  const std::string added = run_job(daemon);
  CHECK(ids_in(daemon) == added + " aa-5 aa-4 aa-3 aa-2 aa-1");
}

TEST_CASE("a user who is no administrator sees only their own history, and no metrics") {
  SKIP_UNLESS(is_root(), "only root can be two users");
  const Daemon daemon({.settings = {text("socket.group={}", kOrdinaryUser.gid)}});
  run_job(daemon);
  Client user = daemon.connect(kOrdinaryUser);
  const Json own = user.execute({"() => 2"});
  const auto seen = user.call("history")["jobs"].elements();
  REQUIRE(seen.size() == 1);
  CHECK(seen[0]["jobId"] == own["jobId"]);
  CHECK(user.call("metrics")["error"]["code"] == "FORBIDDEN");
  CHECK(daemon.connect().call("metrics")["jobCount"] == 2);
}

TEST_CASE("the history is bounded by rows, by age and by size") {
  const TempFolder state;
  const std::string file = state / "history.db";
  run_sql(file, kVersion1File);
  const auto kept_with = [&](const char* setting) {
    return ids_in(Daemon({.settings = {setting}, .state_dir = state.path()}), {{"limit", 5}});
  };
  CHECK(kept_with("history.max_age=1h") == "aa-5 aa-4 aa-3 aa-2");
  CHECK(kept_with("history.max_rows=2") == "aa-5 aa-4");

  run_sql(file,
          "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) "
          "INSERT INTO jobs SELECT NULL, i, unixepoch() * 1000, 0, '', '', 0, NULL, 0, NULL, 1, 1, 1, 1, 1, "
          "1, 1, "
          "randomblob(32), NULL FROM n");
  CHECK(kept_with("history.max_size=256KB") == "20000 19999 19998 19997 19996");
  CHECK(status_of(file).st_size <= 256 * kKiB);
  CHECK(status_of(file).st_size > 200 * kKiB);
}

TEST_CASE("a later version's history, or another program's database, is left untouched and reported") {
  for (const auto& [change, report] :
       {std::pair{"PRAGMA user_version = 3; PRAGMA journal_mode = WAL", "format 3"},
        std::pair{"PRAGMA application_id = 0; PRAGMA user_version = 0", "another program's"}}) {
    const TempFolder state;
    run_sql(state / "history.db", std::string(kVersion1File) + change);
    const std::string before = must(read_file(state / "history.db"));
    {
      const Daemon daemon({.state_dir = state.path()});
      const std::string id = run_job(daemon);
      CHECK(ids_in(daemon) == id);
      CHECK(warns_of(daemon, report));
    }
    CHECK((must(read_file(state / "history.db")) == before));
  }
}

TEST_CASE("a damaged history is set aside and reported once, whether at the start or later") {
  const TempFolder state;
  const std::string garbage = repeated("not a database ", 1000);
  state.write("history.db", garbage);
  const Daemon daemon({.state_dir = state.path()});
  const std::string first = run_job(daemon);
  CHECK(ids_in(daemon) == first);
  CHECK(warns_of(daemon, "history.db.damaged-1"));
  CHECK((must(read_file(state / "history.db.damaged-1")) == garbage));

  REQUIRE(::truncate((state / "history.db").c_str(), 5000) == 0);
  const std::string second = run_job(daemon);
  CHECK(ids_in(daemon) == second);
  CHECK(times_logged(daemon, "damaged-2") == 1);
  CHECK(times_logged(daemon, "damaged-1") == 1);

  ::unlink((state / "history.db.damaged-2").c_str());
  ids_in(daemon);
  CHECK_FALSE(warns_of(daemon, "damaged"));
}

TEST_CASE("jobs run while the history's folder cannot be made, and are stored once it can") {
  const TempFolder folder;
  const std::string obstacle = folder.write("state", "a file in the folder's place");
  const Daemon daemon({.state_dir = obstacle});
  const std::string first = run_job(daemon);
  CHECK(ids_in(daemon) == first);
  CHECK(warns_of(daemon, "history cannot be written"));

  ::unlink(obstacle.c_str());
  CHECK(eventually([&] { return !warns_of(daemon, "history"); }));
  CHECK(run_sql(obstacle + "/history.db", "SELECT job_id FROM jobs") == first + '\n');
  CHECK(times_logged(daemon, "history cannot be written") == 1);
}

TEST_CASE("jobs run while the history's file cannot grow, and none is lost") {
  const Daemon daemon({.settings = {"log.level=error"}});
  const std::string first = run_job(daemon);
  ids_in(daemon);
  rlimit limit{4 * kKiB, RLIM_INFINITY};
  REQUIRE(::prlimit(daemon.pid(), RLIMIT_FSIZE, &limit, &limit) == 0);
  const std::string second = run_job(daemon);
  CHECK(ids_in(daemon) == second + ' ' + first);
  CHECK(warns_of(daemon, "history cannot be written"));

  REQUIRE(::prlimit(daemon.pid(), RLIMIT_FSIZE, &limit, nullptr) == 0);
  CHECK(eventually([&] { return !warns_of(daemon, "history"); }));
  CHECK(run_sql(daemon.state_dir() + "/history.db", "SELECT count(*) FROM jobs") == "2\n");
}

TEST_CASE("two daemons that share a state folder lose no job") {
  const TempFolder state;
  {
    const Daemon one({.state_dir = state.path()});
    const Daemon other({.state_dir = state.path()});
    Client first = one.connect();
    Client second = other.connect();
    for (int round = 0; round < 10; ++round) {
      run_job(one);
      run_job(other);
      const int flush = first.request("history");
      second.call("history");
      first.result(flush);
    }
  }
  CHECK(run_sql(state / "history.db", "SELECT count(*), count(DISTINCT job_id) FROM jobs") == "20|20\n");
}

TEST_CASE("a private daemon stores nothing, and nor does one whose history is off") {
  const TempFolder folder;
  // A private daemon lives for as long as its stdin is open.
  REQUIRE(::mkfifo((folder / "stdin").c_str(), 0600) == 0);
  for (const DaemonOptions& options :
       {DaemonOptions{.settings = {"history.enabled=false"}},
        DaemonOptions{.arguments = {"--private"},
                      .launcher = {"sh", "-c", "exec \"$@\" <>\"$0\"", folder / "stdin"}}}) {
    const Daemon daemon(options);
    run_job(daemon);
    CHECK(daemon.connect().call("history")["error"]["code"] == "NOT_FOUND");
    CHECK_FALSE(exists(daemon.state_dir()));
  }
}

}  // namespace sandboxd::test
