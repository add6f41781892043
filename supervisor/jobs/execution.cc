#include "supervisor/jobs/execution.h"

#include <algorithm>

#include "supervisor/jobs/session.h"
#include "supervisor/jobs/verdicts.h"
#include "supervisor/services/files.h"

namespace sandboxd {
namespace {

// A killed worker is gone in milliseconds, unless it is frozen or stuck in the kernel.
constexpr auto kLongestWaitForDeath = std::chrono::seconds(2);

std::uint32_t size_of(std::string_view text) {
  return static_cast<std::uint32_t>(text.size());
}

double to_megabytes(std::int64_t bytes) {
  return static_cast<double>(bytes) / kMiB;
}

DeathCause cause_for(ErrorCode verdict) {
  switch (verdict) {
    case ErrorCode::Timeout: return DeathCause::Timeout;
    case ErrorCode::Aborted: return DeathCause::Cancelled;
    case ErrorCode::SandboxViolation: return DeathCause::Violation;
    default: return DeathCause::Stopped;
  }
}

}  // namespace

Execution::Execution(EventLoop& loop, Job& job, Lease worker, const Config::Input& input, Handlers handlers)
    : job_(job),
      worker_(std::move(worker)),
      input_(input),
      handlers_(std::move(handlers)),
      clock_(job.limits, Clock::now()),
      log_(job.limits.max_log_bytes),
      calls_(
          {std::make_unique<ToolService>(*job.client, job.request.tools, job.limits, input),
           std::make_unique<FileService>(job.session ? job.session->terms().workspace : nullptr)},
          {std::bind_front(&Execution::send_reply, this), [this](Error error) { stop(std::move(error)); }}),
      timer_(loop, [this] { on_timer(); }) {}

void Execution::start() {
  const JobRequest& request = job_.request;
  worker_.listen(*this, WorkerState::Active);
  number_ = worker_->begin_job();
  cpu_before_us_ = worker_->cpu_us().value_or(0);
  stats_.queue_ms = to_milliseconds(Clock::now() - job_.accepted_at);
  if (const Result<> capped = worker_->cap_memory(job_.limits.memory_mb, job_.session ? 0 : request.bytes());
      !capped) {
    stop({ErrorCode::Internal, text("The worker's memory could not be capped: {}.", capped.error())});
    return;
  }
  const bool in_session = job_.session != nullptr;
  const JobPart part{.limits = job_.limits,
                     .max_tool_arguments_bytes = input_.max_tool_arguments_bytes,
                     .max_depth = input_.max_depth,
                     .worker_survives = in_session,
                     .keeps_variables = in_session,
                     .has_loose_rlimits = in_session,
                     .code_bytes = size_of(request.code.view()),
                     .options_bytes = size_of(request.options),
                     .globals_bytes = size_of(request.globals.text.view()),
                     .data_bytes = size_of(request.data.text.view()),
                     .globals_facts = request.globals.facts,
                     .data_facts = request.data.facts};
  worker_->send({SharedText::borrow(frame_head(FrameKind::Job, number_, part, request.bytes())), request.code,
                 SharedText::borrow(request.options), request.globals.text, request.data.text});
  timer_.set(clock_.next_check(Clock::now(), {}));
}

bool Execution::stop(Error error) {
  if (verdict_ || has_ended_) return false;
  worker_->kill(cause_for(error.code));
  verdict_ = std::move(error);
  timer_.set(kLongestWaitForDeath);
  return true;
}

Clock::duration Execution::cpu() const {
  return std::chrono::microseconds(worker_->cpu_us().value_or(cpu_before_us_) - cpu_before_us_);
}

void Execution::on_timer() {
  if (verdict_) return finish({});
  const auto now = Clock::now();
  const auto used = cpu();
  if (const auto limit = clock_.exceeded(now, used)) {
    stop(timeout_error(*limit, job_.limits));
  } else {
    timer_.set(clock_.next_check(now, used));
  }
}

std::optional<std::int64_t> Execution::permit(const Frame& frame) const {
  switch (frame.kind) {
    case FrameKind::Log:
      return log_.is_truncated() ? std::nullopt
                                 : std::optional(job_.limits.max_log_bytes + kLogOvershootBytes);
    case FrameKind::Call: return calls_.permit(from_bytes<CallPart>(frame.part));
    case FrameKind::Waiting:
    case FrameKind::Resumed: return 0;
    case FrameKind::Value: return job_.limits.max_result_bytes;
    case FrameKind::Failure: return kLargestFailureText;
    default: return std::nullopt;
  }
}

void Execution::on_frame(Frame frame) {
  has_heard_from_worker_ = true;
  if (frame.kind == FrameKind::Log) return on_log(frame);
  if (verdict_) return;
  switch (frame.kind) {
    case FrameKind::Call: return on_call(std::move(frame));
    case FrameKind::Waiting:
      return set_waiting(from_bytes<WaitingPart>(frame.part).replies_read == replies_sent_);
    case FrameKind::Value: return on_value(std::move(frame));
    case FrameKind::Failure: return on_failure(frame);
    default: return set_waiting(false);
  }
}

void Execution::on_broken_protocol(const std::string& what) {
  stop(violation_error(what));
}

void Execution::on_death(const Death& death) {
  const bool was_oom_killed = death.oom && death.oom->killed;
  const bool is_undelivered =
      !verdict_ && death.left_input_unread && !has_heard_from_worker_ && !was_oom_killed;
  if (!verdict_) verdict_ = verdict_on_death(death);
  record_usage({death.exit.cpu_us, death.exit.peak_rss_kb, -1});
  finish({.is_undelivered = is_undelivered});
}

void Execution::on_log(const Frame& frame) {
  const auto part = from_bytes<LogPart>(frame.part);
  if (part.level > EntryLevel::Status || part.kind_bytes > frame.text.size()) {
    stop(violation_error("a malformed log entry"));
    return;
  }
  const std::string_view entry = frame.text;
  add_log_entry(part.level, entry.substr(0, part.kind_bytes), entry.substr(part.kind_bytes));
}

void Execution::add_log_entry(EntryLevel level, std::string_view kind, std::string_view message) {
  const auto entry = log_.add(level, kind, message);
  if (entry && job_.request.stream) job_.client->on_event(*entry);
}

void Execution::on_call(Frame frame) {
  const auto part = from_bytes<CallPart>(frame.part);
  if (const Result<> started = calls_.start(part, SharedText(std::move(frame.text)), frame.facts); !started) {
    stop(violation_error(started.error()));
  } else if (part.service == ServiceKind::Tools && job_.client->is_congested()) {
    worker_->set_reading(false);
  }
}

void Execution::send_reply(const ReplyPart& part, const SharedText& content) {
  // Replies that a busy script has not taken yet lie here, and are its memory all the same.
  if (std::cmp_greater(worker_->unsent_bytes(), job_.limits.memory_mb * kMiB))
    stop(memory_error(job_.limits));
  if (verdict_) return;
  worker_->send({SharedText::borrow(frame_head(FrameKind::Reply, number_, part, content.size())), content});
  if (calls_.blocks(part.service)) return;
  ++replies_sent_;
  set_waiting(false);
}

void Execution::resume() {
  if (!has_ended_) worker_->set_reading(true);
}

void Execution::set_waiting(bool is_waiting) {
  if (std::exchange(is_waiting_, is_waiting) == is_waiting) return;
  clock_.set_waiting_on_tools(is_waiting && calls_.has_open(ServiceKind::Tools), Clock::now());
  handlers_.on_activity();
}

void Execution::on_value(Frame frame) {
  record_usage(from_bytes<Usage>(frame.part));
  if (frame.facts.depth > input_.max_depth) {
    verdict_ = too_deep_error(input_.max_depth);
    frame.text.clear();
  }
  finish({.outcome = {.value = SharedText(std::move(frame.text))}, .is_worker_sound = true});
}

void Execution::on_failure(const Frame& frame) {
  const auto part = from_bytes<FailurePart>(frame.part);
  record_usage(part.usage);
  verdict_ =
      verdict_on_fault(part.fault, frame.text, job_.limits).value_or(violation_error("an unknown fault"));
  finish({.is_worker_sound = part.is_fatal == 0 && !verdict_->is_system_error()});
}

// The kernel's clock for another process lags by up to a tick while it runs, so the worker's own figure is
// used too. It is held between what the kernel has seen and what the time allows.
void Execution::record_usage(const Usage& usage) {
  static constexpr std::int64_t kLargestFigure = std::int64_t{1} << 48;
  const auto bounded = [](std::int64_t figure) {
    return std::clamp<std::int64_t>(figure, 0, kLargestFigure);
  };
  const Clock::duration claimed = std::chrono::microseconds(bounded(usage.cpu_us) - cpu_before_us_);
  stats_.cpu_ms = to_milliseconds(std::max(cpu(), std::min(claimed, elapsed())));
  stats_.peak_memory_mb =
      to_megabytes(bounded(bounded(usage.peak_rss_kb) - bounded(worker_->ready_rss_kb())) * kKiB);
  if (usage.heap_bytes >= 0) stats_.heap_mb = to_megabytes(usage.heap_bytes);
}

void Execution::finish(Ending ending) {
  has_ended_ = true;
  timer_.cancel();
  ending.worker = std::move(worker_);
  for (const std::string& warning : calls_.cancel_all()) {
    if (!log_.is_truncated()) add_log_entry(EntryLevel::Warn, "", warning);
  }

  const auto now = Clock::now();
  stats_.wall_ms = to_milliseconds(clock_.elapsed(now));
  stats_.tool_wait_ms = to_milliseconds(clock_.tool_wait(now));
  stats_.tool_calls = calls_.count(ServiceKind::Tools);
  // A second run would repeat its calls, or find the session's variables changed.
  if (verdict_ && (calls_.may_have_had_effect() || job_.session)) verdict_->retryable = false;

  Outcome& outcome = ending.outcome;
  outcome.error = std::move(verdict_);
  outcome.logs_truncated = log_.is_truncated();
  outcome.logs = log_.take_json();
  outcome.stats = stats_;
  handlers_.on_end(std::move(ending));
}

}  // namespace sandboxd
