#pragma once

#include "policy/config/config.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/model/request.h"
#include "supervisor/services/service.h"

namespace sandboxd {

// Whoever runs a job's tools.
class ToolClient {
 public:
  struct Answer {
    enum class Kind : std::uint8_t { Value, Error, NoHandler, ClientStopped } kind;
    // The value, or a JSON-RPC error object.
    JsonText json;
  };

  // Gives a way to cancel the call; null if the client can no longer answer. `on_answer` comes later, if at
  // all.
  virtual Callback call_tool(std::string_view name, const SharedText& arguments,
                             std::function<void(Answer)> on_answer) = 0;

 protected:
  ~ToolClient() = default;
};

// The tools that a job's client declared.
class ToolService final : public Service {
 public:
  // `client` and `names` outlive it.
  ToolService(ToolClient& client, const std::vector<std::string>& names, const Limits& limits,
              const Config::Input& input)
      : client_(client),
        names_(names),
        rules_{false, limits.max_tool_calls, input.max_tool_arguments_bytes},
        max_depth_(input.max_depth) {}

  Rules rules() const override { return rules_; }
  Result<Started> start(ServiceCall call, Responder respond) override;

 private:
  ToolClient& client_;
  const std::vector<std::string>& names_;
  Rules rules_;
  std::int64_t max_depth_;
};

}  // namespace sandboxd
