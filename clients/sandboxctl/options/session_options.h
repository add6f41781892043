#pragma once

#include "clients/sandboxctl/options/environment_options.h"
#include "clients/sandboxctl/options/limit_options.h"

namespace sandboxd::cli {

struct SessionTerms {
  // The `limits` of each job.
  JsonObject limits;
  // Its `env`, `timeZone`, `locale` and `network`.
  JsonObject environment;
  // The params of `session.open`, but for the profile.
  JsonObject open;
  // What a private daemon needs in order to accept them.
  std::vector<std::string> settings;
};

// --workspace, --idle-timeout, the environment and the limits.
class SessionOptions {
 public:
  explicit SessionOptions(LimitOptions::Tools tools = LimitOptions::Tools::Excluded) : limits_(tools) {}

  void add_to(std::vector<Option>& options);
  Result<SessionTerms> parse() const;

  LimitOptions& limits() { return limits_; }
  bool has_workspace() const { return workspace_.has_value(); }
  bool needs_session() const { return workspace_ || idle_timeout_; }

 private:
  std::optional<std::string> workspace_;
  std::optional<std::string> idle_timeout_;
  EnvironmentOptions environment_;
  LimitOptions limits_;
};

}  // namespace sandboxd::cli
