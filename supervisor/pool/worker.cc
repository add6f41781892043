#include "supervisor/pool/worker.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

namespace sandboxd {

std::string_view name_of(WorkerState state) {
  constexpr auto kNames = std::to_array<std::string_view>({"starting", "warm", "active", "idle", "ending"});
  return kNames[std::to_underlying(state)];
}

Worker::Worker(EventLoop& loop, Children& children, Descriptor socket, std::unique_ptr<CgroupSlot> cgroup,
               OnGone on_gone)
    : children_(children),
      cgroup_(std::move(cgroup)),
      on_gone_(std::move(on_gone)),
      stream_(
          loop, std::move(socket),
          {.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); }, .on_end = [this] { on_end(); }}) {
}

void Worker::adopt(pid_t pid) {
  // A stopped worker would sit on the next job until it timed out, and the script would be blamed.
  const auto on_stop = [this] {
    if (state_ == WorkerState::Starting || state_ == WorkerState::Warm) children_.send_signal(pid_, SIGKILL);
  };
  if (!children_.watch(pid, {[this](const Exit& exit) { on_exit(exit); }, on_stop})) return never_forked();
  pid_ = pid;
  if (killed_for_) kill(*killed_for_);
  stream_.resume_reading();
}

// A template that died may have forked it after all. Such a worker exits when its input ends, and either
// way the socket closes, which on_end takes for its death.
void Worker::never_forked() {
  stream_.shut_down_writing();
  stream_.resume_reading();
}

void Worker::hand_to(WorkerHolder& holder, WorkerState state) {
  holder_ = &holder;
  state_ = state;
}

void Worker::release() {
  holder_ = nullptr;
  state_ = WorkerState::Ending;
}

void Worker::kill(DeathCause cause) {
  if (!killed_for_) killed_for_ = cause;
  if (!is_gone_) children_.send_signal(pid_, SIGKILL);
}

void Worker::suspend() {
  if (!std::exchange(is_suspended_, true)) children_.send_signal(pid_, SIGSTOP);
}

void Worker::wake() {
  if (std::exchange(is_suspended_, false)) children_.send_signal(pid_, SIGCONT);
}

Result<> Worker::cap_memory(std::int64_t memory_mb, std::int64_t input_bytes) {
  if (!cgroup_) return {};
  // The cgroup also counts what RLIMIT_DATA does not: the stack, code, page tables, and the pages of the
  // template that the worker writes to. Small amounts are rounded away, so that the cap seldom needs writing.
  constexpr std::int64_t kUncountedMb = 96;
  constexpr std::int64_t kRoundingMb = 32;
  const std::int64_t inherited_mb =
      std::max<std::int64_t>(ready_rss_kb / kKiB, 0) / kRoundingMb * kRoundingMb;
  const std::int64_t own_mb = memory_mb + kMemoryHeadroomMb + input_bytes / kMiB;
  return cgroup_->cap_memory((own_mb + own_mb / 32 + inherited_mb + kUncountedMb) * kMiB);
}

void Worker::on_bytes(std::string_view bytes) {
  const FrameReader::Permit permit = [this](FrameKind kind) { return holder_->permit(*this, kind); };
  while (!bytes.empty() && holder_ != nullptr && !is_garbled_) {
    auto frame = reader_.read(bytes, permit);
    if (!frame) {
      is_garbled_ = true;
      kill(DeathCause::Violation);
      holder_->on_broken_protocol(*this, frame.error());
    } else if (*frame) {
      holder_->on_frame(*this, std::move(**frame));
    }
  }
}

void Worker::on_end() {
  if (is_gone_) return;
  if (pid_ == 0) return on_exit({.status = 1});
  // seccomp lets a worker close its socket only by dying, and a dying process keeps its first cause.
  children_.send_signal(pid_, SIGKILL);
}

void Worker::on_exit(const Exit& exit) {
  is_gone_ = true;
  stream_.read_remainder();
  Death death{.exit = exit,
              .killed_by_supervisor = killed_for_.has_value(),
              .left_input_unread = stream_.peer_left_input_unread()};
  if (cgroup_) death.oom = cgroup_->take_oom_evidence();
  WorkerHolder* holder = holder_;
  on_gone_(*this, death);
  release();
  if (holder != nullptr) holder->on_death(*this, death);
}

}  // namespace sandboxd
