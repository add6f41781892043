#pragma once

#include <array>
#include <map>
#include <vector>

#include "supervisor/services/service.h"

namespace sandboxd {

// One job's calls to its services: it counts them, holds them to each service's rules, and cancels those that
// are open when the job ends.
class Calls {
 public:
  // In the order of ServiceKind.
  using Services = std::array<std::unique_ptr<Service>, 3>;

  struct Handlers {
    std::function<void(const ReplyPart&, const ServiceReply&)> on_reply;
    // The job cannot go on.
    std::function<void(Error)> on_failure;
  };

  Calls(Services services, Handlers handlers)
      : services_(std::move(services)), handlers_(std::move(handlers)) {}
  Calls(const Calls&) = delete;

  // The most text that this call may carry; nothing if it may not be made.
  std::optional<std::int64_t> permit(const CallPart& part) const;
  // For a call that was permitted. The error says what is malformed.
  Result<> start(const CallPart& part, const SharedText& text, JsonFacts facts);
  // Cancels up to `most` calls, and gives the warnings for the job's log. With the last, the services are let
  // go. No call may follow.
  std::vector<std::string> cancel(std::size_t most);

  bool blocks(ServiceKind service) const { return services_[std::to_underlying(service)]->rules().blocks; }
  std::int64_t count(ServiceKind service) const { return counts_[std::to_underlying(service)]; }
  bool has_open(ServiceKind service) const;
  bool has_open() const { return !open_.empty(); }
  // Once the last call has been cancelled.
  bool may_have_had_effect() const { return may_have_had_effect_; }

 private:
  using Key = std::pair<ServiceKind, std::uint32_t>;

  struct Open {
    std::shared_ptr<Responder::Handler> handler;
    std::function<std::string()> cancel;
  };

  Services services_;
  Handlers handlers_;
  std::array<std::int64_t, std::tuple_size_v<Services>> counts_{};
  std::map<Key, Open> open_;
  bool may_have_had_effect_ = false;
};

}  // namespace sandboxd
