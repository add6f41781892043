#include "clients/sandboxctl/doctor/daemon_trials.h"

#include <cerrno>

#include "base/strings.h"
#include "clients/sandboxctl/config/profile_trials.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/doctor/worker_facts.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kStatusPatience = 10s;
// Longer than a job waits in the queue by default.
constexpr auto kJobPatience = 60s;
// Each profile that hangs takes pool.start_timeout.
constexpr auto kTrialPatience = 600s;

constexpr std::string_view kTenant = "sandboxctl-doctor";

std::string describe(const JsonValue& outcome) {
  return outcome["ok"].is_true() ? "it ran to its end" : refusal_in(outcome).message;
}

class Examination {
 public:
  Examination(const HostFacts& host, const std::string& socket, Connection connection)
      : host_(host), socket_(socket), connection_(std::move(connection)) {}

  Findings run() && {
    if (const Attempt<> examined = examine(); !examined)
      findings_.push_back({"answers", Verdict::Broken, examined.error().message, read_the_log(host_)});
    return std::move(findings_);
  }

 private:
  Attempt<> examine() {
    connection_.set_patience(kStatusPatience);
    const auto answer = request(connection_, "status");
    RETURN_IF_FAILED(answer);
    const JsonValue status(*answer);
    findings_.push_back(
        {"socket", Verdict::Proved, text("sandboxd {} answers at {}", status["version"].string(), socket_)});

    connection_.set_patience(kJobPatience);
    const auto first = run_trial("value");
    RETURN_IF_FAILED(first);
    if (const JsonValue outcome(*first, "value"); outcome.payload() != "42") {
      findings_.push_back(
          {"job", Verdict::Broken, "a trivial job failed: " + describe(outcome),
           status["draining"].is_true() ? Fix{"sandboxctl drain --resume"} : read_the_log(host_)});
      return {};
    }
    findings_.push_back({"job", Verdict::Proved, "a trivial job gave the right value"});
    RETURN_IF_FAILED(expect_stopped("timeout", "TIMEOUT", "a busy loop"));
    RETURN_IF_FAILED(expect_stopped("memory", "MEMORY", "a memory hog"));
    judge_layers(inspect_worker(status), status);
    for (const std::string& warning : status["warnings"].strings()) {
      if (!warning.contains("not in force")) findings_.push_back({"warning", Verdict::Missing, warning});
    }
    judge_profiles(status);
    return {};
  }

  // Only an administrator may have them tried now. Others learn what the daemon already knows.
  void judge_profiles(const JsonValue& status) {
    const Fix fix{"mend the file that is named, then: sandboxctl reload"};
    connection_.set_patience(kTrialPatience);
    if (const Attempt<> tried = status.has("templates") ? try_profiles_in(connection_) : Attempt<>(); !tried)
      return findings_.push_back({"config", Verdict::Broken, tried.error().message, fix});
    for (const JsonValue& entry : status["brokenProfiles"].elements()) {
      findings_.push_back(
          {"config", Verdict::Broken,
           text("the profile \"{}\" is broken: {}", entry["profile"].string(), entry["reason"].string()),
           fix});
    }
  }

  Attempt<std::string> run_trial(std::string_view name, const Connection::NotificationHandler& on_log = {}) {
    return connection_.call("trial", JsonObject().add("name", name).add("tenant", tenant_).str(), on_log);
  }

  Attempt<> expect_stopped(const char* check, std::string_view error, std::string_view what) {
    const auto answer = run_trial(check);
    RETURN_IF_FAILED(answer);
    const JsonValue outcome(*answer, "value");
    if (outcome["error"]["code"].string() == error) {
      findings_.push_back({check, Verdict::Proved, text("{} was stopped with {}", what, error)});
    } else if (outcome["error"]["retryable"].is_true()) {
      findings_.push_back({check, Verdict::Untried, describe(outcome)});
    } else {
      findings_.push_back({check, Verdict::Broken,
                           text("{} did not end with {}: {}", what, error, describe(outcome)),
                           read_the_log(host_)});
    }
    return {};
  }

  // A worker with a job of ours has every limit in force, and any user may ask for its pid.
  Result<WorkerFacts> inspect_worker(const JsonValue& status) {
    if (connection_.is_remote()) return failure("a worker can be looked at only through the daemon's socket");
    Result<WorkerFacts> facts = failure("the job to look at ended too soon");
    std::ignore = run_trial("wait", [&](std::string_view, const JsonValue&) {
      auto second = Connection::open(socket_);
      if (!second) return;
      second->set_patience(kStatusPatience);
      const std::string listed = second->call("jobs").value_or("{}");
      for (const JsonValue& job : JsonValue(listed)["jobs"].elements()) {
        if (job["tenant"].string() != tenant_) continue;
        facts = WorkerFacts::read(static_cast<pid_t>(job["pid"].number().value_or(0)),
                                  static_cast<pid_t>(status["pid"].number().value_or(0)));
        std::ignore = second->call("kill", JsonObject().add("jobId", job["jobId"].string()).str());
      }
    });
    return facts;
  }

  void judge_layers(const Result<WorkerFacts>& facts, const JsonValue& status) {
    using Proof = Result<std::string> (WorkerFacts::*)() const;
    const auto judge = [&](const char* layer, Proof proof, Fix fix) {
      if (!facts) return findings_.push_back({layer, Verdict::Untried, facts.error()});
      const auto shown = std::invoke(proof, *facts);
      findings_.push_back(shown ? Finding{layer, Verdict::Proved, *shown}
                                : Finding{layer, Verdict::Broken, shown.error(), std::move(fix)});
    };
    const Fix wrong_worker{"pool.worker_program must be the sandboxd-worker that came with this sandboxd"};
    // The daemon is taken at its word only when it says that a layer is missing.
    const auto judge_optional = [&](const char* layer, Proof proof, decltype(fix_cgroups) fix) {
      if (!status["confinement"][layer].is_false()) return judge(layer, proof, wrong_worker);
      std::string reason = "the daemon says that it is not in force";
      for (const std::string& warning : status["warnings"].strings()) {
        if (warning.starts_with(layer)) reason = warning;
      }
      findings_.push_back({layer, Verdict::Missing, reason, fix(host_, reason)});
    };
    judge("privileges", &WorkerFacts::privileges,
          {"confinement.user must not be root", wrong_worker.front()});
    judge("seccomp", &WorkerFacts::seccomp, wrong_worker);
    judge("rlimits", &WorkerFacts::rlimits, wrong_worker);
    judge_optional("namespaces", &WorkerFacts::namespaces, fix_namespaces);
    judge_optional("cgroup", &WorkerFacts::cgroup, fix_cgroups);
  }

  const HostFacts& host_;
  const std::string& socket_;
  Connection connection_;
  // Tells our job from those of another doctor.
  std::string tenant_ = text("{}-{}", kTenant, ::getpid());
  Findings findings_;
};

}  // namespace

Findings try_remote_daemon(const HostFacts& host, const std::string& url, const CommonOptions& common) {
  auto connection = connect_to_daemon(common);
  if (!connection) return {{"socket", Verdict::Broken, connection.error()}};
  return Examination(host, url, std::move(*connection)).run();
}

Findings try_daemon(const HostFacts& host, const std::string& socket) {
  auto connection = Connection::open(socket);
  const int error = errno;
  if (!connection)
    return {{"socket", Verdict::Broken, connection.error(), fix_connection(host, socket, error)}};
  return Examination(host, socket, std::move(*connection)).run();
}

}  // namespace sandboxd::cli
