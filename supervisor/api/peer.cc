#include "supervisor/api/peer.h"

namespace sandboxd {

void Peer::answer(const RequestId& id, const SplitText& result, std::optional<ErrorCode> error) {
  work_.erase(id.key);
  send_result(id, result, error);
}

void Peer::reject(const RequestId& id, std::string_view message) {
  work_.erase(id.key);
  send_rejection(id, message);
}

bool Peer::stop(const RequestId& id, Error error) {
  const auto found = work_.find(id.key);
  // A copy, since stopping it may answer the request.
  return found != work_.end() && Work(found->second).stop(std::move(error));
}

void Peer::on_caught_up() {
  for (const auto& [key, work] : work_) work.resume();
  if (after_congestion_) std::exchange(after_congestion_, {})();
}

void Peer::on_disconnected() {
  for (const auto& [key, work] : std::exchange(work_, {}))
    work.stop({ErrorCode::Aborted, "The client disconnected."});
  if (after_congestion_) std::exchange(after_congestion_, {})();
}

}  // namespace sandboxd
