#include "clients/sandboxctl/options/session_options.h"

#include "base/units.h"

namespace sandboxd::cli {

void SessionOptions::add_to(std::vector<Option>& options) {
  options.push_back(
      {"--workspace", &workspace_, "NAME", "A persistent workspace that the operator has named"});
  options.push_back({"--idle-timeout", &idle_timeout_, "DURATION", "How long an unused session is kept"});
  environment_.add_to(options);
  limits_.add_to(options);
}

Result<SessionTerms> SessionOptions::parse() const {
  auto limits = limits_.parse();
  RETURN_IF_FAILED(limits);
  const auto environment = environment_.parse();
  RETURN_IF_FAILED(environment);
  SessionTerms terms{
      .limits = limits->json, .environment = *environment, .settings = std::move(limits->settings)};
  terms.open.add("limits", terms.limits).add_members(*environment).add_present("workspace", workspace_);
  // A private daemon ends with its one client, which therefore cannot leak a session.
  std::int64_t idle_ms = kDayMs;
  if (idle_timeout_) {
    const auto given = parse_duration_ms(*idle_timeout_);
    if (!given) return failure("--idle-timeout: {}", given.error());
    if (*given == 0) return failure("--idle-timeout: it must be at least 1ms");
    idle_ms = *given;
    terms.open.add("idleTimeoutMs", idle_ms);
  }
  terms.settings.push_back("sessions.idle_timeout=" + format_duration_ms(idle_ms));
  return terms;
}

}  // namespace sandboxd::cli
