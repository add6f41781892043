#include "supervisor/api/call.h"

#include "supervisor/api/params.h"

namespace sandboxd {

void Call::succeed(const JsonObject& members) const {
  send(SplitText().add(JsonObject().add("ok", true).add_members(members).str()));
}

void Call::succeed(std::string_view name, const SharedText& json) const {
  send({JsonObject().add("ok", true).up_to(name), json, "}"});
}

void Call::fail(const Error& error) const {
  send(SplitText().add(JsonObject().add("ok", false).add("error", error.to_json()).str()), error.code);
}

void Call::answer(const Outcome& outcome) const {
  send(outcome.to_json(), outcome.error.transform([](const Error& error) { return error.code; }));
}

void Call::reject(std::string_view message) const {
  if (const auto open = peer(); open && id_) open->reject(*id_, message);
}

void Call::send(const SplitText& result, std::optional<ErrorCode> error) const {
  if (const auto open = peer(); open && id_) open->answer(*id_, result, error);
}

void invoke(const Methods::value_type& method, const Call& call, const Members& params) {
  if (method.second.access == Access::Administrators && !call.caller().is_administrator) {
    return call.fail(
        {ErrorCode::Forbidden, call.caller().uid
                                   ? text("Only root and the daemon's own user may call {}.", method.first)
                                   : text("Only a client that has admin = true may call {}.", method.first)});
  }
  method.second.handle(call, params);
}

Method without_params(Access access, std::function<void(const Call&)> handle) {
  return {access, [handle = std::move(handle)](const Call& call, const Members& members) {
            if (!call.rejects(Params(members).finish())) handle(call);
          }};
}

}  // namespace sandboxd
