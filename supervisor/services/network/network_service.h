#pragma once

#include "supervisor/services/network/exchange.h"

namespace sandboxd {

// A script's way to its network. Destroying it cancels the requests that are open.
class NetworkService final : public Service {
 public:
  // `egress` outlives it, and may be null for a job that has no network.
  NetworkService(Egress* egress, Requester requester) : egress_(egress), requester_(std::move(requester)) {}

  Rules rules() const override;
  Result<Started> start(ServiceCall call, Responder respond) override;
  bool may_have_had_effect() const override;

 private:
  Result<Started> begin(const ServiceCall& call, const Responder& respond);

  Egress* egress_;
  Requester requester_;
  std::size_t held_bytes_ = 0;
  // Those that have ended too, so its size is the job's count.
  std::map<std::int64_t, Exchange> exchanges_;
};

}  // namespace sandboxd
