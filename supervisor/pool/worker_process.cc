#include "supervisor/pool/worker_process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

namespace sandboxd {

WorkerProcess::WorkerProcess(EventLoop& loop, Children& children, Registry& registry, Descriptor socket,
                             std::unique_ptr<CgroupSlot> cgroup)
    : children_(children),
      registry_(registry),
      cgroup_(std::move(cgroup)),
      stream_(
          loop, std::move(socket),
          {.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); }, .on_end = [this] { on_end(); }}) {
}

void WorkerProcess::adopt(pid_t pid) {
  // A stopped worker would sit on the next job for the whole of pool.queue_timeout.
  const auto on_stop = [this] {
    if (state_ == WorkerState::Starting || state_ == WorkerState::Warm) send_signal(SIGKILL);
  };
  if (!children_.watch(pid, {[this](const Exit& exit) { on_exit(exit); }, on_stop})) return never_forked();
  pid_ = pid;
  if (killed_for_) kill(*killed_for_);
  stream_.resume_reading();
}

// A template that died may have forked it after all. Such a worker exits when its input ends, and either
// way the socket closes, which on_end takes for its death.
void WorkerProcess::never_forked() {
  stream_.shut_down_writing();
  stream_.resume_reading();
}

std::uint32_t WorkerProcess::begin_job() {
  sent_bytes_ = 0;
  return ++job_;
}

void WorkerProcess::send(std::initializer_list<SharedText> pieces) {
  for (const SharedText& piece : pieces) sent_bytes_ += piece.size();
  stream_.write(pieces);
}

void WorkerProcess::set_listener(WorkerListener* listener, WorkerState state) {
  listener_ = listener;
  state_ = state;
}

void WorkerProcess::retire() {
  if (!is_gone_) registry_.on_retired(*this);
}

// Once it has been reaped, its pid may be another child's.
void WorkerProcess::send_signal(int signal) const {
  if (!is_gone_) children_.send_signal(pid_, signal);
}

void WorkerProcess::kill(DeathCause cause) {
  if (!killed_for_) killed_for_ = cause;
  send_signal(SIGKILL);
}

void WorkerProcess::set_suspended(bool is_suspended) {
  if (std::exchange(is_suspended_, is_suspended) != is_suspended)
    send_signal(is_suspended ? SIGSTOP : SIGCONT);
}

// It is not suspended, since the SIGCONT afterwards would undo an operator's own SIGSTOP.
std::optional<std::int64_t> WorkerProcess::park() {
  const auto bytes = held_bytes();
  if (!cgroup_ || !bytes) return bytes;
  cgroup_->close_files();
  is_parked_ = cgroup_->cap_memory(*bytes).has_value();
  return is_parked_ ? bytes : std::nullopt;
}

void WorkerProcess::unpark() {
  if (std::exchange(is_parked_, false) && cgroup_ && !cgroup_->cap_memory(memory_cap_))
    kill(DeathCause::Stopped);
}

std::optional<std::int64_t> WorkerProcess::held_bytes() const {
  // What the fork made before the worker entered its cgroup: page tables, a kernel stack and the first
  // copies.
  constexpr std::int64_t kForkBytes = 512 * kKiB;
  if (cgroup_) return cgroup_->used_bytes().transform([](std::int64_t bytes) { return bytes + kForkBytes; });
  // A page that it copied from the template does not add to its resident size.
  constexpr std::int64_t kCopiedBytes = 3 * kMiB;
  if (is_gone_) return std::nullopt;
  return children_.resident_bytes(pid_).transform([this](std::int64_t bytes) {
    return std::max<std::int64_t>(bytes - ready_rss_kb_ * kKiB, 0) + kCopiedBytes;
  });
}

Result<> WorkerProcess::cap_memory(std::int64_t memory_mb, std::int64_t more_bytes) {
  if (!cgroup_) return {};
  // The cgroup also counts what RLIMIT_DATA does not: the stack, code, page tables, and the pages of the
  // template that the worker writes to. Small amounts are rounded away, so that the cap seldom needs writing.
  constexpr std::int64_t kUncountedMb = 96;
  constexpr std::int64_t kRoundingMb = 32;
  const std::int64_t inherited_mb =
      std::max<std::int64_t>(ready_rss_kb_ / kKiB, 0) / kRoundingMb * kRoundingMb;
  const std::int64_t own_mb = memory_mb + kMemoryHeadroomMb + more_bytes / kMiB;
  memory_cap_ = (own_mb + own_mb / 32 + inherited_mb + kUncountedMb) * kMiB;
  return cgroup_->cap_memory(memory_cap_);
}

void WorkerProcess::on_bytes(std::string_view bytes) {
  const FrameReader::Permit permit = [this](const Frame& frame) -> std::optional<std::int64_t> {
    if (frame.kind == FrameKind::ForbiddenCall && !forbidden_syscall_) return 0;
    return frame.job == job_ ? listener_->permit(frame) : std::nullopt;
  };
  while (!bytes.empty() && listener_ != nullptr && !is_garbled_) {
    auto frame = reader_.read(bytes, permit);
    if (!frame) {
      is_garbled_ = true;
      kill(DeathCause::Violation);
      listener_->on_broken_protocol(frame.error());
    } else if (!*frame) {
      if (const Frame* partial = reader_.partial()) listener_->on_partial_frame(*partial);
    } else if ((*frame)->kind == FrameKind::ForbiddenCall) {
      forbidden_syscall_ = from_bytes<ForbiddenCallPart>((*frame)->part).syscall;
    } else {
      if ((*frame)->kind == FrameKind::Ready && job_ == 0)
        ready_rss_kb_ = from_bytes<ReadyPart>((*frame)->part).peak_rss_kb;
      listener_->on_frame(std::move(**frame));
    }
  }
}

void WorkerProcess::on_end() {
  if (is_gone_) return;
  if (pid_ == 0) return on_exit({.status = 1});
  // seccomp lets a worker close its socket only by dying, and a dying process keeps its first cause.
  send_signal(SIGKILL);
}

void WorkerProcess::on_exit(const Exit& exit) {
  is_gone_ = true;
  stream_.read_remainder();
  Death death{.exit = exit,
              .killed_by_supervisor = killed_for_.has_value(),
              .left_input_unread = stream_.peer_left_input_unread(),
              .forbidden_syscall = forbidden_syscall_};
  if (cgroup_) death.oom = cgroup_->take_oom_evidence();
  // The next worker enters the cgroup before its own cap is set.
  unpark();
  registry_.on_gone(*this, death);
  if (WorkerListener* listener = std::exchange(listener_, nullptr)) listener->on_death(death);
}

}  // namespace sandboxd
