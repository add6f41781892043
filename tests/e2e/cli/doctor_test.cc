#include "tests/e2e/cli/sandboxctl.h"
#include "tests/support/host.h"

namespace sandboxd::test {
namespace {

constexpr const char* kSanitized = "the doctor confines a copy of itself, which a sanitizer does not survive";

Json finding(const Finished& doctor, std::string_view part, std::string_view check) {
  for (const Json& found : Json::parse(doctor.out)[part].elements()) {
    if (found["check"] == check) return found;
  }
  return {};
}

}  // namespace

TEST_CASE("the doctor proves each layer that the daemon and the host have, and leaves no job behind") {
  SKIP_UNLESS(!is_sanitized(), kSanitized);
  const Daemon daemon;
  const Finished doctor = control(daemon, {"doctor", "--json"});
  INFO(doctor.out);
  for (const char* check : {"socket", "job", "timeout", "memory", "privileges", "seccomp", "rlimits"})
    CHECK(finding(doctor, "daemon", check)["verdict"] == "proved");
  for (const char* check : {"seccomp", "rlimits"})
    CHECK(finding(doctor, "host", check)["verdict"] == "proved");
  for (const char* part : {"daemon", "host"}) {
    CHECK(finding(doctor, part, "namespaces")["verdict"] ==
          (host_offers_namespaces() ? "proved" : "missing"));
    CHECK(finding(doctor, part, "cgroup")["verdict"] == (host_offers_cgroups() ? "proved" : "missing"));
  }
  CHECK(doctor.status == (host_offers_namespaces() && host_offers_cgroups() ? 0 : 1));
  CHECK(daemon.connect().call("jobs")["jobs"].elements().empty());
}

TEST_CASE("the doctor names the key that turned a layer off, and copes with low ceilings") {
  const Daemon daemon(
      {.settings = {"confinement.namespaces=off", "confinement.cgroups=off", "ceilings.timeout=15s"}});
  const Finished doctor = control(daemon, {"doctor"});
  CHECK(doctor.status == 1);
  CHECK_CONTAINS(doctor.out, "config set confinement.namespaces auto");
  CHECK_CONTAINS(doctor.out, "config set confinement.cgroups auto");
  CHECK_CONTAINS(doctor.out, "proved   privileges");
}

TEST_CASE("the doctor's memory trial does not depend on the default limits, or on a low ceiling for time") {
  const Daemon daemon({.settings = {"limits.timeout=1ms", "limits.memory=512MB", "ceilings.timeout=15s"}});
  const Finished doctor = control(daemon, {"doctor", "--json"});
  INFO(doctor.out);
  CHECK(finding(doctor, "daemon", "memory")["verdict"] == "proved");
}

TEST_CASE("the doctor finds by trying that a host refuses namespaces") {
  SKIP_UNLESS(host_offers_namespaces(), kNoNamespaces);
  SKIP_UNLESS(!is_sanitized(), kSanitized);
  // A user with no id in its own namespace may make no further one.
  const Finished doctor =
      run({.words = {"unshare", "--user", program("sandboxctl"), "doctor", "--host", "--json"}});
  CHECK(doctor.status == 1);
  CHECK(finding(doctor, "host", "namespaces")["verdict"] == "missing");
  CHECK_FALSE(finding(doctor, "host", "namespaces")["fix"].elements().empty());
}

TEST_CASE("the doctor says how to start a daemon that is down, and to resume one that is drained") {
  const TempFolder folder;
  const Finished down = run(command_at(folder / "no.sock", {"doctor"}));
  CHECK(down.status == 3);
  CHECK_CONTAINS(down.out, "sandboxd --socket " + folder / "no.sock");

  const Daemon daemon;
  daemon.connect().call("drain");
  CHECK_CONTAINS(control(daemon, {"doctor"}).out, "drain --resume");
}

TEST_CASE("the doctor tells a user who is shut out which group they need, and serves one who is in it") {
  SKIP_UNLESS(is_root(), "only root can be two users");
  CHECK_CONTAINS(control(Daemon(), {"doctor"}, kOrdinaryUser).out, "config set socket.group");
  const Daemon daemon({.settings = {"socket.group=54399"}});
  const Finished outsider = control(daemon, {"doctor", "--json"}, kOrdinaryUser);
  CHECK(outsider.status == 3);
  CHECK_CONTAINS(finding(outsider, "daemon", "socket")["fix"].str(), "54399");
  const Finished member = control(daemon, {"doctor", "--json"}, Account{kOrdinaryUser.uid, 54399});
  CHECK(finding(member, "daemon", "seccomp")["verdict"] == "proved");
}

}  // namespace sandboxd::test
