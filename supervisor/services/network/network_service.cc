#include "supervisor/services/network/network_service.h"

#include <algorithm>

namespace sandboxd {

// A request is many calls, so `begin` applies `maxRequests`.
Service::Rules NetworkService::rules() const {
  return {.blocks = false, .max_calls = INT64_MAX, .max_call_bytes = kLargestRequestHead + kLargestBodyPiece};
}

Result<Service::Started> NetworkService::start(ServiceCall call, Responder respond) {
  const auto operation = static_cast<NetworkOperation>(call.operation);
  if (operation > NetworkOperation::Cancel || call.head.size() > kLargestRequestHead ||
      call.rest.size() > kLargestBodyPiece)
    return failure("a malformed network call");
  if (operation == NetworkOperation::Send || operation == NetworkOperation::Begin)
    return begin(call, respond);

  const auto found = exchanges_.find(call.argument);
  if (found == exchanges_.end()) {
    respond(failed_request(NetworkFault::Cancelled, "The request was never sent."));
  } else if (operation == NetworkOperation::Cancel) {
    found->second.cancel();
    respond(ServiceReply{});
  } else if (operation == NetworkOperation::Read) {
    RETURN_IF_FAILED(found->second.read(std::move(respond)));
  } else {
    RETURN_IF_FAILED(
        found->second.write(std::move(call.rest), operation == NetworkOperation::Finish, std::move(respond)));
  }
  return Started{.is_counted = false};
}

bool NetworkService::may_have_had_effect() const {
  return std::ranges::any_of(exchanges_, [](const auto& entry) { return entry.second.may_have_been_sent(); });
}

Result<Service::Started> NetworkService::begin(const ServiceCall& call, const Responder& respond) {
  const bool is_whole = static_cast<NetworkOperation>(call.operation) == NetworkOperation::Send;
  if (exchanges_.contains(call.argument) || (!is_whole && call.rest.size() > 0))
    return failure("a malformed request");
  if (!requester_.network || egress_ == nullptr) {
    respond(failed_request(NetworkFault::Denied, "This job has no network."));
    return Started{.is_counted = false};
  }
  if (const std::int64_t most = requester_.limits.max_requests; std::ssize(exchanges_) >= most) {
    respond(failed_request(NetworkFault::TooManyRequests,
                           text("The script passed limits.maxRequests, which is {}.", most)));
    return Started{.is_counted = false};
  }
  Exchange& exchange = exchanges_.try_emplace(call.argument, *egress_, requester_, held_bytes_).first->second;
  exchange.start(call.head, is_whole ? std::optional(call.rest) : std::nullopt, respond);
  return Started{.cancel = [&exchange] {
    return text("The job ended before {} answered its request.", exchange.origin());
  }};
}

}  // namespace sandboxd
