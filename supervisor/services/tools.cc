#include "supervisor/services/tools.h"

#include "ipc/json/value.h"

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

std::unexpected<Error> client_gone(std::string_view name) {
  return tool_unavailable(text("The client can no longer answer the call to the tool \"{}\".", name));
}

ServiceReply refusal(std::string_view code, std::string_view message) {
  return {CallStatus::Failed, SharedText(JsonObject().add("code", code).add("message", message).str())};
}

}  // namespace

// A call that needs approval, from the question to the tool's answer.
struct ToolService::GatedCall {
  const std::string& name;
  SharedText arguments;
  Responder respond;
  Approvals::Id question = 0;
  // Cancels the question, or after a yes the call itself.
  Callback cancel;
  bool is_approved = false;
};

Result<Service::Started> ToolService::start(ServiceCall call, Responder respond) {
  if (call.operation >= request_.tools.size() || !call.head.empty())
    return failure("a call to no declared tool");
  // One level is the array of arguments itself.
  if (call.facts.depth > max_depth_ + 1) {
    respond(too_deep("The arguments are", max_depth_));
    return {};
  }
  const std::string& name = request_.tools[call.operation];
  if (request_.tools_needing_approval.contains(name)) return ask(name, call.rest, respond);
  Callback cancel = run(name, call.rest, respond);
  if (!cancel) return {};
  has_called_ = true;
  return Started{[cancel = std::move(cancel), &name] {
    cancel();
    return text("The job ended before the tool \"{}\" answered.", name);
  }};
}

Callback ToolService::run(const std::string& name, const SharedText& arguments, const Responder& respond) {
  Callback cancel = client_.call_tool(
      name, arguments, [respond, name, max_depth = max_depth_](const ToolClient::Answer& answer) {
        respond(reply_for(answer, name, max_depth));
      });
  if (!cancel) respond(client_gone(name));
  return cancel;
}

Service::Started ToolService::ask(const std::string& name, const SharedText& arguments,
                                  const Responder& respond) {
  if (!approvals_.has_time()) {
    respond(approval_timeout(name));
    return {};
  }
  if (!approvals_.has_room_for(arguments.size())) {
    respond(refusal("APPROVAL_BACKLOG",
                    text("Too many calls, or too large ones, are waiting for approval to add one to the tool "
                         "\"{}\". Await those first.",
                         name)));
    return {};
  }
  const auto call = std::make_shared<GatedCall>(name, arguments.kept(), respond);
  call->cancel = client_.ask_approval(name, arguments, [this, call](const ToolClient::Answer& answer) {
    if (!call->respond.is_cancelled()) on_decision(*call, answer);
  });
  if (!call->cancel) {
    respond(client_gone(name));
    return {};
  }
  call->question = approvals_.open(arguments.size(), [this, call] {
    call->cancel();
    call->respond(approval_timeout(call->name));
  });
  // Asking a person twice is an effect too.
  has_called_ = true;
  return {[this, call] {
    approvals_.close(call->question);
    call->cancel();
    return text("The job ended before the tool \"{}\" {}.", call->name,
                call->is_approved ? "answered" : "was approved");
  }};
}

void ToolService::on_decision(GatedCall& call, const ToolClient::Answer& answer) {
  constexpr std::size_t kLongestDecision = 64 * kKiB;
  approvals_.close(call.question);
  const SharedText arguments = std::exchange(call.arguments, {});
  if (answer.kind == ToolClient::Answer::Kind::NoHandler) {
    return call.respond(tool_unavailable(text(
        "The client declared that the tool \"{}\" needs approval, and has no handler for that.", call.name)));
  }
  if (answer.kind != ToolClient::Answer::Kind::Value)
    return call.respond(reply_for(answer, call.name, max_depth_));
  const JsonValue decision(answer.json.text.view().substr(0, kLongestDecision));
  if (decision["approved"].is_true()) {
    call.is_approved = true;
    call.cancel = run(call.name, arguments, call.respond);
    return;
  }
  const std::string reason = decision["reason"].string();
  call.respond(refusal("NOT_APPROVED", text("The call to the tool \"{}\" was not approved{}{}", call.name,
                                            reason.empty() ? "." : ": ", reason)));
}

ServiceReply ToolService::approval_timeout(std::string_view name) const {
  return refusal("APPROVAL_TIMEOUT",
                 text("The call to the tool \"{}\" was not made: the job has waited for approval as long as "
                      "limits.approvalWaitMs allows, which is {} ms.",
                      name, approval_wait_ms_));
}

}  // namespace sandboxd
