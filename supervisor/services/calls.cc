#include "supervisor/services/calls.h"

namespace sandboxd {

std::optional<std::int64_t> Calls::permit(const CallPart& part) const {
  if (std::to_underlying(part.service) >= services_.size()) return std::nullopt;
  const Service::Rules rules = services_[std::to_underlying(part.service)]->rules();
  const bool is_taken = rules.blocks ? has_open(part.service) : open_.contains({part.service, part.number});
  if (is_taken || count(part.service) >= rules.max_calls) return std::nullopt;
  return rules.max_call_bytes;
}

bool Calls::has_open(ServiceKind service) const {
  const auto first = open_.lower_bound({service, 0});
  return first != open_.end() && first->first.first == service;
}

Result<> Calls::start(const CallPart& part, const SharedText& text, JsonFacts facts) {
  if (part.head_bytes > text.size()) return failure("a call whose head is longer than its text");
  const Key key{part.service, part.number};
  const auto handler =
      std::make_shared<Responder::Handler>([this, key](std::expected<ServiceReply, Error> reply) {
        if (open_.erase(key) == 0) return;
        if (!reply) return handlers_.on_failure(std::move(reply.error()));
        handlers_.on_reply({key.first, key.second, reply->status, reply->facts}, *reply);
      });
  open_.emplace(key, Open{handler});

  const std::string_view whole = text.view();
  auto started = services_[std::to_underlying(part.service)]->start(
      {part.operation, part.argument, whole.substr(0, part.head_bytes),
       text.slice(whole.substr(part.head_bytes)), facts},
      Responder(handler));
  if (!started) open_.erase(key);
  RETURN_IF_FAILED(started);
  if (started->is_counted) ++counts_[std::to_underlying(part.service)];
  if (const auto open = open_.find(key); open != open_.end())
    open->second.cancel = std::move(started->cancel);
  return {};
}

std::vector<std::string> Calls::cancel(std::size_t most) {
  std::vector<std::string> warnings;
  for (; most > 0 && has_open(); --most) {
    const Open call = std::move(open_.extract(open_.begin()).mapped());
    if (call.cancel) warnings.push_back(call.cancel());
  }
  if (has_open()) return warnings;
  for (const auto& service : std::exchange(services_, {}))
    may_have_had_effect_ = may_have_had_effect_ || (service && service->may_have_had_effect());
  return warnings;
}

}  // namespace sandboxd
