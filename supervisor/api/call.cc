#include "supervisor/api/call.h"

#include "supervisor/api/params.h"
#include "supervisor/transports/unix/connection.h"

namespace sandboxd {

void Call::succeed(const JsonObject& members) const {
  if (!id_) return;
  const std::string rest = members.str().substr(1);
  send({SharedText(text("{}{{\"ok\":true{}{}}}\n", result_prefix(*id_), rest == "}" ? "" : ",", rest))});
}

void Call::succeed(std::string_view name, const SharedText& json) const {
  if (!id_) return;
  const std::string head = text(R"({}{{"ok":true,"{}":)", result_prefix(*id_), name);
  send({SharedText::borrow(head), json, SharedText::borrow("}}\n")});
}

void Call::fail(const Error& error) const {
  if (id_)
    send({SharedText(result_prefix(*id_) + JsonObject().add("ok", false).add("error", error.to_json()).str() +
                     "}\n")});
}

void Call::answer(const Outcome& outcome) const {
  if (!id_) return;
  Outcome::Wrapping wrapping = outcome.wrapping();
  send({SharedText::borrow(result_prefix(*id_) + wrapping.before), outcome.value,
        SharedText(std::move(wrapping.after) + "}\n")});
}

void Call::reject(std::string_view message) const {
  if (id_) send({SharedText(error_line(&*id_, RpcCode::InvalidParams, message))});
}

void Call::send(std::initializer_list<SharedText> line) const {
  if (const auto open = connection()) open->complete(*id_, line);
}

Method without_params(Access access, std::function<void(const Call&)> handle) {
  return {access, [handle = std::move(handle)](const Call& call, const Members& members) {
            if (!call.rejects(Params(members).finish())) handle(call);
          }};
}

}  // namespace sandboxd
