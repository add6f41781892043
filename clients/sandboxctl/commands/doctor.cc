#include <algorithm>
#include <array>

#include "base/strings.h"
#include "clients/sandboxctl/commands/commands.h"
#include "clients/sandboxctl/daemon/daemon.h"
#include "clients/sandboxctl/daemon/requests.h"
#include "clients/sandboxctl/doctor/daemon_trials.h"
#include "clients/sandboxctl/doctor/host_trials.h"
#include "clients/sandboxctl/io/interrupts.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/table.h"
#include "ipc/json/writer.h"
#include "policy/socket_paths.h"

namespace sandboxd::cli {
namespace {

std::string_view name_of(Verdict verdict) {
  constexpr auto kNames = std::to_array<std::string_view>({"proved", "untried", "missing", "broken"});
  return kNames[static_cast<std::size_t>(verdict)];
}

ExitStatus status_of(const Findings& findings) {
  const Verdict worst = std::ranges::max(findings, {}, &Finding::verdict).verdict;
  if (worst == Verdict::Broken) return ExitStatus::SystemError;
  return worst == Verdict::Proved ? ExitStatus::Success : ExitStatus::UserError;
}

JsonArray to_json(const Findings& findings) {
  JsonArray list;
  for (const Finding& finding : findings) {
    list.add(JsonObject()
                 .add("check", finding.check)
                 .add("verdict", name_of(finding.verdict))
                 .add("detail", finding.detail)
                 .add("fix", JsonArray::of(finding.fix)));
  }
  return list;
}

std::string render(std::string_view title, const Findings& findings) {
  if (findings.empty()) return {};
  std::string shown = text("{}\n", title);
  for (const Finding& finding : findings) {
    shown += text("  {:<8} {:<11} {}\n", name_of(finding.verdict), finding.check, printable(finding.detail));
    for (const char* label = "fix:"; const std::string& step : finding.fix)
      shown += text("  {:<8} {:<11} {}\n", "", std::exchange(label, ""), printable(step));
  }
  return shown + '\n';
}

// A service has its own cgroup and AppArmor profile, so this shell may lack what the daemon has.
void excuse_what_the_daemon_has(Findings& on_host, const Findings& of_daemon) {
  for (Finding& finding : on_host) {
    const auto same = std::ranges::find(of_daemon, finding.check, &Finding::check);
    if (finding.verdict == Verdict::Proved || same == of_daemon.end()) continue;
    finding.fix.clear();
    if (same->verdict == Verdict::Proved) finding.detail += " (no matter: the daemon has it)";
  }
}

class DoctorCommand : public Command {
 public:
  Usage usage() override {
    return {"doctor",
            "Try each layer of confinement, and say how to mend what is missing",
            {{"--host", &host_only_, "", "Try only this host, and no daemon"}, json_option(json_)},
            "Exit status: 0 all is proved, 1 something is missing or untried, 3 something is broken."};
  }

  Attempt<ExitStatus> run(const CommonOptions& common) override {
    const HostFacts host = HostFacts::gather();
    const auto url = host_only_ ? std::nullopt : find_url(common);
    const Findings of_daemon = host_only_ ? Findings()
                               : url ? try_remote_daemon(host, *url, common)
                                     : try_daemon(host, find_socket(common).value_or(usual_socket(host)));
    Findings on_host = [&] {
      const DeferredInterrupts until_cleaned_up;
      // What this host allows says nothing of a remote daemon's.
      return url ? Findings() : try_host(host);
    }();
    excuse_what_the_daemon_has(on_host, of_daemon);

    const ExitStatus status = status_of(host_only_ ? on_host : of_daemon);
    if (json_) {
      JsonObject result;
      result.add("ok", status == ExitStatus::Success)
          .add("daemon", to_json(of_daemon))
          .add("host", to_json(on_host));
      RETURN_IF_FAILED(print_json(result.str()));
    } else {
      RETURN_IF_FAILED(
          print_text(render("The daemon", of_daemon) + render("This host, from this shell", on_host) +
                     (status == ExitStatus::Success     ? "Every layer is in force.\n"
                      : status == ExitStatus::UserError ? "Jobs can run, but not all is proved.\n"
                                                        : "Something is broken.\n")));
    }
    return status;
  }

 private:
  // An installed service that is stopped has no socket to find.
  static std::string usual_socket(const HostFacts& host) {
    return host.has_systemd && ::access("/etc/sandboxd", F_OK) == 0 ? kSystemSocketPath
                                                                    : default_socket_path();
  }

  bool host_only_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() {
  return std::make_unique<DoctorCommand>();
}

}  // namespace sandboxd::cli
