#pragma once

#include <map>
#include <optional>

#include "supervisor/io/events.h"
#include "supervisor/services/service.h"

namespace sandboxd {

// One job's calls that wait for the client's yes or no. It bounds their number, their size and their time.
class Approvals {
 public:
  using Id = std::uint64_t;

  // `on_change` hears whether any is open, each time that this changes.
  Approvals(EventLoop& loop, Clock::duration budget, std::int64_t max_bytes,
            std::function<void(bool)> on_change)
      : loop_(loop), budget_(budget), max_bytes_(max_bytes), on_change_(std::move(on_change)) {}

  bool has_time() const { return budget_ > Clock::duration(); }
  // The supervisor holds a call's arguments until it has been approved.
  bool has_room_for(std::size_t bytes) const;

  // `on_expired` is called if the budget runs out first, which closes it.
  Id open(std::size_t bytes, Callback on_expired);
  // Does nothing if it is closed.
  void close(Id id);

 private:
  struct Question {
    std::size_t bytes;
    Callback on_expired;
  };

  void expire();

  EventLoop& loop_;
  // Time counts once, however many are open.
  Clock::duration budget_;
  std::int64_t max_bytes_;
  std::function<void(bool)> on_change_;
  // Made on first use.
  std::optional<Timer> timer_;
  Clock::time_point open_since_;
  std::map<Id, Question> questions_;
  Id last_id_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace sandboxd
