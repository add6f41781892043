#include "supervisor/services/tools.h"

namespace sandboxd {
namespace {

ServiceReply too_deep(std::string_view subject, std::int64_t max_depth) {
  const std::string message = text("{} nested more than {} levels deep.", subject, max_depth);
  return {CallStatus::Failed, SharedText(JsonObject().add("message", message).str())};
}

std::unexpected<Error> tool_unavailable(std::string message) {
  return std::unexpected(Error{ErrorCode::ToolUnavailable, std::move(message)});
}

std::expected<ServiceReply, Error> reply_for(const ToolClient::Answer& answer, std::string_view name,
                                             std::int64_t max_depth) {
  using enum ToolClient::Answer::Kind;
  if (answer.kind == NoHandler)
    return tool_unavailable(text("The client declared the tool \"{}\", and has no handler for it.", name));
  if (answer.kind == ClientStopped)
    return tool_unavailable(text("The client stopped sending before it answered the tool \"{}\".", name));
  if (answer.json.facts.depth > max_depth) return too_deep("The tool's answer is", max_depth);
  return ServiceReply{answer.kind == Value ? CallStatus::Done : CallStatus::Failed,
                      answer.json.text.detached(), answer.json.facts};
}

}  // namespace

Result<Service::Started> ToolService::start(ServiceCall call, Responder respond) {
  if (call.operation >= names_.size() || !call.head.empty()) return failure("a call to no declared tool");
  // One level is the array of arguments itself.
  if (call.facts.depth > max_depth_ + 1) {
    respond(too_deep("The arguments are", max_depth_));
    return {};
  }
  const std::string& name = names_[call.operation];
  Callback cancel = client_.call_tool(
      name, call.rest, [respond, name, max_depth = max_depth_](const ToolClient::Answer& answer) {
        respond(reply_for(answer, name, max_depth));
      });
  if (!cancel) {
    respond(tool_unavailable(text("The client can no longer answer the call to the tool \"{}\".", name)));
    return {};
  }
  return Started{true, [cancel = std::move(cancel), &name] {
                   cancel();
                   return text("The job ended before the tool \"{}\" answered.", name);
                 }};
}

}  // namespace sandboxd
