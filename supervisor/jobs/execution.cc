#include "supervisor/jobs/execution.h"

#include <algorithm>

#include "supervisor/jobs/session.h"
#include "supervisor/jobs/verdicts.h"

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

Execution::Execution(EventLoop& loop, Job& job, Worker& worker, const Config::Input& input, Handlers handlers)
    : job_(job),
      worker_(worker),
      input_(input),
      handlers_(std::move(handlers)),
      clock_(job.limits, Clock::now()),
      log_(job.limits.max_log_bytes),
      file_calls_(worker, job.session ? job.session->terms().workspace : nullptr),
      timer_(loop, [this] { on_timer(); }) {}

void Execution::start() {
  const JobRequest& request = job_.request;
  worker_.hand_to(*this, WorkerState::Active);
  cpu_before_us_ = worker_.cpu_us().value_or(0);
  stats_.queue_ms = to_milliseconds(Clock::now() - job_.accepted_at);
  if (const Result<> capped = worker_.cap_memory(job_.limits.memory_mb, job_.session ? 0 : request.bytes());
      !capped) {
    stop({ErrorCode::Internal, text("The worker's memory could not be capped: {}.", capped.error())});
    return;
  }
  const JobPart part{.limits = job_.limits,
                     .max_tool_arguments_bytes = input_.max_tool_arguments_bytes,
                     .max_depth = input_.max_depth,
                     .in_session = job_.session != nullptr,
                     .code_bytes = size_of(request.code.view()),
                     .options_bytes = size_of(request.options),
                     .globals_bytes = size_of(request.globals.text.view()),
                     .data_bytes = size_of(request.data.text.view()),
                     .globals_facts = request.globals.facts,
                     .data_facts = request.data.facts};
  worker_.send({SharedText::borrow(frame_head(FrameKind::Job, part, request.bytes())), request.code,
                SharedText::borrow(request.options), request.globals.text, request.data.text});
  timer_.set(clock_.next_check(Clock::now(), {}));
}

bool Execution::stop(Error error) {
  if (verdict_ || has_ended_) return false;
  worker_.kill(cause_for(error.code));
  verdict_ = std::move(error);
  timer_.set(kLongestWaitForDeath);
  return true;
}

Clock::duration Execution::cpu() const {
  return std::chrono::microseconds(worker_.cpu_us().value_or(cpu_before_us_) - cpu_before_us_);
}

void Execution::on_timer() {
  if (verdict_) return finish({.worker = &worker_});
  const auto now = Clock::now();
  const auto used = cpu();
  if (const auto limit = clock_.exceeded(now, used)) {
    stop(timeout_error(*limit, job_.limits));
  } else {
    timer_.set(clock_.next_check(now, used));
  }
}

std::optional<std::int64_t> Execution::permit(const Worker& /*worker*/, FrameKind kind) const {
  switch (kind) {
    case FrameKind::Log:
      return log_.is_truncated() ? std::nullopt
                                 : std::optional(job_.limits.max_log_bytes + kLogOvershootBytes);
    case FrameKind::ToolCall:
      return stats_.tool_calls < job_.limits.max_tool_calls ? std::optional(input_.max_tool_arguments_bytes)
                                                            : std::nullopt;
    case FrameKind::FileCall: return file_calls_.permit();
    case FrameKind::Waiting:
    case FrameKind::Resumed: return 0;
    case FrameKind::Value: return job_.limits.max_result_bytes;
    case FrameKind::Failure: return kLargestFailureText;
    default: return std::nullopt;
  }
}

void Execution::on_frame(Worker& /*worker*/, Frame frame) {
  has_heard_from_worker_ = true;
  if (frame.kind == FrameKind::Log) return on_log(frame);
  if (verdict_) return;
  switch (frame.kind) {
    case FrameKind::ToolCall: return on_tool_call(std::move(frame));
    case FrameKind::FileCall: return on_file_call(std::move(frame));
    case FrameKind::Waiting:
      return set_waiting(from_bytes<WaitingPart>(frame.part).replies_read == replies_sent_);
    case FrameKind::Value: return on_value(std::move(frame));
    case FrameKind::Failure: return on_failure(frame);
    default: return set_waiting(false);
  }
}

void Execution::on_broken_protocol(Worker& /*worker*/, const std::string& what) {
  stop(violation_error(what));
}

void Execution::on_death(Worker& /*worker*/, const Death& death) {
  const bool was_oom_killed = death.oom && death.oom->killed;
  const bool is_false_start =
      !verdict_ && death.left_input_unread && !has_heard_from_worker_ && !was_oom_killed;
  if (!verdict_) verdict_ = verdict_on_death(death);
  record_usage({death.exit.cpu_us, death.exit.peak_rss_kb, -1});
  finish({.is_false_start = is_false_start});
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

void Execution::on_tool_call(Frame frame) {
  const auto part = from_bytes<ToolCallPart>(frame.part);
  if (part.tool >= job_.request.tools.size() || !open_calls_.emplace(part.call, part.tool).second) {
    stop(violation_error("a call to no declared tool, or with a number in use"));
    return;
  }
  ++stats_.tool_calls;
  // One level is the array of arguments itself.
  if (frame.facts.depth > input_.max_depth + 1) {
    const std::string message = text("The arguments are nested more than {} levels deep.", input_.max_depth);
    return answer_call(part.call, Answer::Error, {SharedText(JsonObject().add("message", message).str())});
  }
  const std::string& name = job_.request.tools[part.tool];
  if (!job_.client->on_tool_call(part.call, name, SharedText(std::move(frame.text)))) {
    open_calls_.erase(part.call);
    stop({ErrorCode::ToolUnavailable,
          text("The client can no longer answer the call to the tool \"{}\".", name)});
  } else if (job_.client->is_congested()) {
    worker_.pause_reading();
  }
}

void Execution::answer_call(std::uint32_t call, Answer answer, const JsonText& json) {
  if (has_ended_ || !open_calls_.contains(call)) return;
  if (json.facts.depth > input_.max_depth) {
    const std::string message =
        text("The tool's answer is nested more than {} levels deep.", input_.max_depth);
    return answer_call(call, Answer::Error, {SharedText(JsonObject().add("message", message).str())});
  }
  open_calls_.erase(call);
  if (verdict_ || stop_if_replies_pile_up()) return;
  const ReplyPart part{call, answer == Answer::Error, json.facts};
  worker_.send(
      {SharedText::borrow(frame_head(FrameKind::Reply, part, json.text.size())), json.text.detached()});
  ++replies_sent_;
  set_waiting(false);
}

void Execution::on_file_call(Frame frame) {
  if (stop_if_replies_pile_up()) return;
  if (!file_calls_.start(std::move(frame))) stop(violation_error("a malformed file call"));
}

// Replies that a busy script has not taken yet lie here, and are its memory all the same.
bool Execution::stop_if_replies_pile_up() {
  const std::size_t unsent = worker_.unsent_bytes();
  return static_cast<std::int64_t>(unsent) > job_.limits.memory_mb * kMiB && stop(memory_error(job_.limits));
}

void Execution::resume() {
  if (!has_ended_) worker_.resume_reading();
}

void Execution::set_waiting(bool is_waiting) {
  if (std::exchange(is_waiting_, is_waiting) == is_waiting) return;
  clock_.set_waiting_on_tools(is_waiting && !open_calls_.empty(), Clock::now());
  handlers_.on_activity();
}

void Execution::on_value(Frame frame) {
  record_usage(from_bytes<Usage>(frame.part));
  if (frame.facts.depth > input_.max_depth) {
    verdict_ = too_deep_error(input_.max_depth);
    frame.text.clear();
  }
  finish(
      {.outcome = {.value = SharedText(std::move(frame.text))}, .worker = &worker_, .is_worker_sound = true});
}

void Execution::on_failure(const Frame& frame) {
  const auto part = from_bytes<FailurePart>(frame.part);
  record_usage(part.usage);
  verdict_ =
      verdict_on_fault(part.fault, frame.text, job_.limits).value_or(violation_error("an unknown fault"));
  finish({.worker = &worker_, .is_worker_sound = part.is_fatal == 0 && !verdict_->is_system_error()});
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
      to_megabytes(bounded(bounded(usage.peak_rss_kb) - bounded(worker_.ready_rss_kb)) * kKiB);
  if (usage.heap_bytes >= 0) stats_.heap_mb = to_megabytes(usage.heap_bytes);
}

void Execution::finish(Ending ending) {
  has_ended_ = true;
  timer_.cancel();
  file_calls_.close();
  worker_.release();
  for (const auto& [call, tool] : open_calls_) {
    job_.client->on_tool_cancel(call);
    if (log_.is_truncated()) continue;
    add_log_entry(EntryLevel::Warn, "",
                  text("The job ended before the tool \"{}\" answered.", job_.request.tools[tool]));
  }
  const auto now = Clock::now();
  stats_.wall_ms = to_milliseconds(clock_.elapsed(now));
  stats_.tool_wait_ms = to_milliseconds(clock_.tool_wait(now));
  // It may have had an effect, which a second run would repeat.
  if (verdict_ && (stats_.tool_calls > 0 || job_.session)) verdict_->retryable = false;

  Outcome& outcome = ending.outcome;
  outcome.error = std::move(verdict_);
  outcome.logs_truncated = log_.is_truncated();
  outcome.logs = log_.take_json();
  outcome.stats = stats_;
  handlers_.on_end(std::move(ending));
}

}  // namespace sandboxd
