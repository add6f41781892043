#include "supervisor/services/approvals.h"

#include <utility>

namespace sandboxd {
namespace {

// All of them may expire in one turn of the loop.
constexpr std::size_t kMostQuestions = 1000;

}  // namespace

bool Approvals::has_room_for(std::size_t bytes) const {
  return questions_.size() < kMostQuestions && std::cmp_less_equal(bytes_ + bytes, max_bytes_);
}

Approvals::Id Approvals::open(std::size_t bytes, Callback on_expired) {
  if (questions_.empty()) {
    if (!timer_) timer_.emplace(loop_, [this] { expire(); });
    open_since_ = Clock::now();
    timer_->set(budget_);
    on_change_(true);
  }
  bytes_ += bytes;
  questions_.emplace(++last_id_, Question{bytes, std::move(on_expired)});
  return last_id_;
}

void Approvals::close(Id id) {
  const auto closed = questions_.extract(id);
  if (!closed) return;
  bytes_ -= closed.mapped().bytes;
  if (!questions_.empty()) return;
  budget_ -= Clock::now() - open_since_;
  if (timer_) timer_->cancel();
  on_change_(false);
}

void Approvals::expire() {
  budget_ = {};
  bytes_ = 0;
  on_change_(false);
  for (const auto& [id, question] : std::exchange(questions_, {})) question.on_expired();
}

}  // namespace sandboxd
