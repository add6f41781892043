#pragma once

#include "policy/config/config.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/model/request.h"
#include "supervisor/services/approvals.h"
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
  // The same, to ask whether the call may be made.
  virtual Callback ask_approval(std::string_view name, const SharedText& arguments,
                                std::function<void(Answer)> on_answer) = 0;

 protected:
  ~ToolClient() = default;
};

// The tools that a job's client declared.
class ToolService final : public Service {
 public:
  // `client` and `request` outlive it. `on_asking` hears whether any call waits for approval.
  ToolService(EventLoop& loop, ToolClient& client, const JobRequest& request, const Limits& limits,
              const Config::Input& input, std::function<void(bool)> on_asking)
      : client_(client),
        request_(request),
        rules_{false, limits.max_tool_calls, input.max_tool_arguments_bytes},
        max_depth_(input.max_depth),
        approval_wait_ms_(limits.approval_wait_ms),
        approvals_(loop, std::chrono::milliseconds(approval_wait_ms_), input.max_tool_arguments_bytes,
                   std::move(on_asking)) {}

  Rules rules() const override { return rules_; }
  Result<Started> start(ServiceCall call, Responder respond) override;
  bool may_have_had_effect() const override { return has_called_; }

 private:
  struct GatedCall;

  // Gives a way to cancel it; null if it has been answered.
  Callback run(const std::string& name, const SharedText& arguments, const Responder& respond);
  Started ask(const std::string& name, const SharedText& arguments, const Responder& respond);
  void on_decision(GatedCall& call, const ToolClient::Answer& answer);
  ServiceReply approval_timeout(std::string_view name) const;

  ToolClient& client_;
  const JobRequest& request_;
  Rules rules_;
  std::int64_t max_depth_;
  std::int64_t approval_wait_ms_;
  Approvals approvals_;
  bool has_called_ = false;
};

}  // namespace sandboxd
