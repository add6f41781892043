#include <csignal>

#include "tests/support/cases.h"
#include "tests/support/host.h"
#include "tests/support/running_jobs.h"

namespace sandboxd::test {
namespace {

Json template_pid(const Daemon& daemon) {
  return daemon.status()["templates"][0]["pid"];
}

}  // namespace

TEST_CASE("a reload applies what it can, and names the keys that wait for a restart") {
  const TempFolder folder;
  Daemon daemon({.arguments = {"--config", folder.write("a.toml", "pool.warm = 1")}});
  folder.write("a.toml", "pool.warm = 3\nconfinement.cpu_percent = 50\nlimits.max_result = '10B'");
  CHECK(daemon.connect().call("reload")["needRestart"] == Json::array({"confinement.cpu_percent"}));
  daemon.await_status("warmCount", 3);
  check_outcome(daemon.execute({"() => 'x'.repeat(20)"}), {.error = "OUTPUT_TOO_LARGE"});
  CHECK(daemon.connect().call("config.get")["values"]["confinement.cpu_percent"] == "100");

  folder.write("a.toml", "pool.warm = 2");
  daemon.signal(SIGHUP);
  daemon.await_status("warmCount", 2);
}

TEST_CASE("a bad reload keeps the whole of the old configuration") {
  const TempFolder folder;
  const Daemon daemon({.arguments = {"--config", folder.write("a.toml", "pool.warm = 1")}});
  folder.write("a.toml", "pool.warm = 3\npool.wram = 4");
  const Json refused = daemon.connect().call("reload");
  CHECK(refused["error"]["code"] == "INVALID_CONFIG");
  CHECK_CONTAINS(refused["error"]["message"].string(), "a.toml:2");
  CHECK(daemon.status()["pool"]["warm"] == 1);
  check_serves(daemon);
}

TEST_CASE("restart brings a new template and new workers, and loses no job") {
  const Daemon daemon({.settings = {"pool.warm=2"}});
  RunningJob held = hold_job(daemon, {"() => 'held'"});
  const Json old_template = template_pid(daemon);
  const pid_t old_worker = daemon.await_workers("warm", 2).front();
  Client client = daemon.connect();
  const int restart = client.request("restart");
  for (int count = 0; count < 50; ++count) check_outcome(client.execute({"() => 1"}), {.value = "1"});
  CHECK(client.result(restart)["ok"] == true);
  CHECK(template_pid(daemon) != old_template);
  CHECK(
      eventually([&] { return is_gone(old_worker) && is_gone(static_cast<pid_t>(old_template.integer())); }));
  held.release();
  check_outcome(held.outcome(), {.value = R"("held")"});
}

TEST_CASE("a restart that fails says why, and the old template keeps serving") {
  const TempFolder folder;
  const std::string worker =
      folder.write_program("worker", text("#!/bin/sh\nexec {} \"$@\"\n", program("sandboxd-worker")));
  const Daemon daemon({.settings = {"pool.worker_program=" + worker}});
  check_serves(daemon);
  folder.write_program("worker", "#!/bin/sh\necho broken by the test >&2\nexit 3\n");
  CHECK_CONTAINS(daemon.connect().call("restart")["error"]["message"].string(), "broken by the test");
  for (int count = 0; count < 20; ++count) check_serves(daemon);
}

TEST_CASE("drain answers once the last job has ended, and resume undoes it") {
  const Daemon daemon;
  RunningJob held = hold_job(daemon, {"() => 'held'"});
  Client client = daemon.connect();
  const int drain = client.request("drain");
  const int refused = client.start({"() => 1"});
  const Json first = client.next();
  CHECK(first["id"] == refused);
  check_outcome(first["result"], {.error = "UNAVAILABLE", .message_has = "draining"});
  held.release();
  check_outcome(held.outcome(), {.value = R"("held")"});
  CHECK(client.result(drain)["ok"] == true);
  CHECK(client.status()["draining"] == true);
  CHECK(client.call("drain", {{"resume", true}})["ok"] == true);
  check_serves(daemon);
}

TEST_CASE("other users see and kill only their own jobs, and cannot administer") {
  SKIP_UNLESS(is_root(), "only root can connect as another user");
  const Daemon daemon({.settings = {text("socket.group={}", kOrdinaryUser.gid)}});
  const RunningJob ours = start_job(daemon, sleeping_job());
  Client user = daemon.connect(kOrdinaryUser);
  const int theirs = user.start(sleeping_job());
  daemon.await_status("activeCount", 2);

  const Json all = daemon.connect().call("jobs")["jobs"];
  REQUIRE(all.elements().size() == 2);
  CHECK(all[0]["pid"] == ours.worker);
  const Json visible = user.call("jobs")["jobs"];
  REQUIRE(visible.elements().size() == 1);
  CHECK(visible[0]["uid"] == kOrdinaryUser.uid);

  CHECK(user.call("kill", {{"jobId", all[0]["jobId"]}})["error"]["code"] == "NOT_FOUND");
  CHECK(user.call("kill", {{"jobId", all[1]["jobId"]}})["killed"] == true);
  check_outcome(user.result(theirs), {.error = "ABORTED"});
  for (const char* method : {"reload", "restart", "drain", "config.get"})
    CHECK(user.call(method)["error"]["code"] == "FORBIDDEN");
  CHECK(user.status()["workers"].missing());
  CHECK(daemon.status()["activeCount"] == 1);
}

}  // namespace sandboxd::test
