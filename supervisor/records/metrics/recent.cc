#include "supervisor/records/metrics/recent.h"

#include <algorithm>
#include <cmath>

#include "supervisor/records/metrics/timings.h"

namespace sandboxd {

void Distribution::add(double milliseconds) {
  const double step = std::log2(std::max(milliseconds * 1000, 1.0)) * kStepsInDoubling;
  ++counts_[std::min(static_cast<std::size_t>(step), counts_.size() - 1)];
  ++count_;
  largest_ = std::max(largest_, milliseconds);
}

void Distribution::merge(const Distribution& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  count_ += other.count_;
  largest_ = std::max(largest_, other.largest_);
}

std::optional<double> Distribution::percentile(double fraction) const {
  if (count_ == 0) return std::nullopt;
  const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * static_cast<double>(count_)));
  if (rank >= count_) return largest_;
  std::size_t step = 0;
  for (std::uint64_t seen = counts_[0]; seen < rank;) seen += counts_[++step];
  return std::min(largest_, std::exp2((static_cast<double>(step) + 0.5) / kStepsInDoubling) / 1000);
}

std::string_view code_of(const Outcome& outcome) {
  return outcome.error ? kind_of(outcome.error->code).name : "OK";
}

void RecentJobs::add(const Outcome& outcome, Clock::time_point now) {
  while (!slices_.empty() && now - slices_.front().first >= kWindow) slices_.pop_front();
  if (slices_.empty() || now - slices_.back().first >= std::chrono::seconds(1))
    slices_.emplace_back(now, Summary());
  Summary& slice = slices_.back().second;
  ++slice.outcomes[code_of(outcome)];
  const Timings timings(outcome.stats);
  if (timings.queue) slice.queue.add(*timings.queue);
  if (timings.wall) slice.wall.add(*timings.wall);
  if (timings.cpu) slice.cpu.add(*timings.cpu);
}

RecentJobs::Summary RecentJobs::summary(Clock::time_point now) const {
  Summary whole;
  for (const auto& [began, slice] : slices_) {
    if (now - began >= kWindow) continue;
    for (const auto& [code, count] : slice.outcomes) whole.outcomes[code] += count;
    whole.queue.merge(slice.queue);
    whole.wall.merge(slice.wall);
    whole.cpu.merge(slice.cpu);
  }
  return whole;
}

}  // namespace sandboxd
