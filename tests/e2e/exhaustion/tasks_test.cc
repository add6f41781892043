#include <sys/stat.h>

#include "base/os/files.h"
#include "base/os/random.h"
#include "tests/e2e/exhaustion/shortage.h"
#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNoTasks = "Resource temporarily unavailable";

// A pids cgroup beneath the test's own, such as systemd's TasksMax= sets. It must outlive its daemon.
class TaskCap {
 public:
  TaskCap() : folder_(own_cgroup_layout().pids->folder + "/test-" + random_hex(6)) {
    REQUIRE(::mkdir(folder_.c_str(), 0755) == 0);
  }
  ~TaskCap() {
    CHECK(eventually([this] { return ::rmdir(folder_.c_str()) == 0; }));
  }

  bool works() const { return exists(folder_ + "/pids.max"); }
  std::vector<std::string> launcher() const {
    return {"sh", "-c", R"(echo 0 >"$0" && exec "$@")", folder_ + "/cgroup.procs"};
  }
  void set(std::string_view most) const { must(write_control_file(folder_ + "/pids.max", most)); }

 private:
  std::string folder_;
};

bool host_can_cap_tasks() {
  return host_offers_cgroups() && TaskCap().works();
}

}  // namespace

TEST_CASE("with no pids left, jobs are told why and a dead template stays down, until there are some") {
  SKIP_UNLESS(host_can_cap_tasks(), kNoCgroups);
  const TaskCap cap;
  const Daemon daemon({.settings = {"pool.warm=2"}, .launcher = cap.launcher()});
  Client client = daemon.connect();
  check_serves(daemon);
  for (const bool loses_template : {false, true}) {
    cap.set("1");
    check_turns_jobs_away(daemon, client, kNoTasks);
    if (loses_template) check_template_cannot_restart(client, kNoTasks);
    check_does_not_spin(daemon);
    cap.set("max");
    check_recovers(daemon, client);
  }
}

TEST_CASE("with no pids left, a session runs on, and can use its first file") {
  SKIP_UNLESS(host_can_cap_tasks(), kNoCgroups);
  const TaskCap cap;
  const Daemon daemon({.launcher = cap.launcher()});
  FileSession session(daemon);
  session.eval("var word = 'kept'");
  cap.set("1");
  CHECK(session.write("a", "still ")["ok"] == true);
  CHECK(session.eval(R"(fs.readFileSync("a", "utf8") + word)") == "still kept");
  cap.set("max");
}

TEST_CASE("a daemon that starts with too few pids says so, and leaves nothing behind") {
  SKIP_UNLESS(host_can_cap_tasks(), kNoCgroups);
  SKIP_UNLESS(!is_sanitized(), "the leak check needs a pid of its own");
  // Each runs out at another step: one of the threads, the template, or a worker.
  for (int most = 1; most <= 5; ++most) {
    CAPTURE(most);
    const TaskCap cap;
    cap.set(std::to_string(most));
    const TempFolder folder;
    const Finished ended = Daemon::run_to_end({.launcher = cap.launcher(), .socket = folder / "socket"});
    CHECK(ended.status == 1);
    CHECK_CONTAINS(ended.err, "cannot start");
    CHECK_CONTAINS(ended.err, kNoTasks);
    CHECK_FALSE(exists(folder / "socket"));
  }
}

}  // namespace sandboxd::test
