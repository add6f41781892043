#include <fcntl.h>

#include "base/os/files.h"
#include "tests/e2e/exhaustion/shortage.h"
#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

constexpr const char* kNoSpace = "No space left on device";
constexpr const char* kNoMounts = "only root, with CAP_SYS_ADMIN, can give the daemon a disk of its own";

bool host_offers_mounts() {
  return is_root() && run({.words = {"unshare", "--mount", "true"}}).status == 0;
}

// A daemon whose state_dir is a small tmpfs that only it has mounted. `first` is a command to run there.
struct SmallDisk {
  explicit SmallDisk(std::string_view first = "true")
      : daemon({.launcher =
                    {"unshare", "--mount", "sh", "-c",
                     text(R"(mount -t tmpfs -o size=1m,nr_inodes=32 none "$0" && cd "$0" && {}; exec "$@")",
                          first),
                     state.path()},
                .state_dir = state.path()}) {}

  std::string path(std::string_view name) const { return proc_path(daemon.pid(), "root") + state / name; }

  void fill() const {
    const Descriptor filler = must(open_file(path("filler"), O_WRONLY | O_CREAT, 0600));
    CHECK_CONTAINS(write_all(filler.get(), std::string(kMiB + 1, 'x')).error(), kNoSpace);
  }
  void make_room() const { std::filesystem::remove_all(path("filler")); }

  TempFolder state;
  Daemon daemon;
};

bool warns_of_history(const Daemon& daemon) {
  return daemon.status()["warnings"].str().contains("the history cannot be written");
}

void check_history_catches_up(const SmallDisk& disk, std::size_t jobs) {
  CHECK(disk.daemon.connect().call("history")["jobs"].elements().size() == jobs);
  disk.make_room();
  CHECK(disk.daemon.eventually_logs("the history is being written again"));
  CHECK_FALSE(warns_of_history(disk.daemon));
  // From a copy of the file, since the daemon also answers from memory.
  const TempFolder copy;
  copy.write("history.db", must(read_file(disk.path("history.db"))));
  const Daemon reader({.state_dir = copy.path()});
  CHECK(reader.connect().call("history")["jobs"].elements().size() == jobs);
}

}  // namespace

TEST_CASE("on a full disk jobs run, and the history says so and loses none of them") {
  SKIP_UNLESS(host_offers_mounts(), kNoMounts);
  const SmallDisk disk;
  check_serves(disk.daemon);
  disk.daemon.connect().call("history");
  disk.fill();
  for (int count = 0; count < 20; ++count) check_serves(disk.daemon);
  CHECK(eventually([&] { return warns_of_history(disk.daemon); }));
  CHECK(disk.daemon.eventually_logs("disk is full"));
  check_does_not_spin(disk.daemon);
  check_history_catches_up(disk, 21);
}

TEST_CASE("on a full disk a write fails, says why and leaves the old content, until there is room") {
  SKIP_UNLESS(host_offers_mounts(), kNoMounts);
  const SmallDisk disk;
  FileSession session(disk.daemon);
  session.write("a", "old");
  session.client.call("history");
  disk.fill();
  const Json refused = session.write("a", "new")["error"];
  CHECK(refused["code"] == "INTERNAL");
  CHECK(refused["isSystemError"] == true);
  CHECK_CONTAINS(refused["message"].string(), kNoSpace);
  CHECK(disk.daemon.eventually_logs(kNoSpace));
  CHECK(session.eval(R"([codeOf(() => fs.appendFileSync("a", "x".repeat(1e5))),
    codeOf(() => fs.copyFileSync("a", "b")), fs.readFileSync("a", "utf8"), fs.readdirSync(".")])") ==
        R"(["ENOSPC", "ENOSPC", "old", ["a"]])"_json);

  disk.make_room();
  CHECK(session.write("a", "new")["ok"] == true);
  CHECK(session.eval(R"(fs.readFileSync("a", "utf8"))") == "new");
}

TEST_CASE("a daemon starts on a disk with no blocks or no inodes left, and uses it once there is room") {
  SKIP_UNLESS(host_offers_mounts(), kNoMounts);
  for (const std::string_view filling :
       {"cat /dev/zero >filler", "mkdir filler && (cd filler && touch $(seq 32))"}) {
    CAPTURE(std::string(filling));
    const SmallDisk disk(text("{{ {}; }} 2>/dev/null", filling));
    check_serves(disk.daemon);
    CHECK(eventually([&] { return warns_of_history(disk.daemon); }));
    FileSession session(disk.daemon);
    CHECK_CONTAINS(session.write("a", "text")["error"]["message"].string(), kNoSpace);
    check_history_catches_up(disk, 1);
    CHECK(session.write("a", "text")["ok"] == true);
  }
}

}  // namespace sandboxd::test
