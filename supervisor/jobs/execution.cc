#include "supervisor/jobs/execution.h"

#include <algorithm>

#include "supervisor/jobs/session.h"
#include "supervisor/jobs/verdicts.h"
#include "supervisor/services/files.h"
#include "supervisor/services/network/network_service.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {
namespace {

// A killed worker is gone in milliseconds, unless it is frozen or stuck in the kernel.
constexpr auto kLongestWaitForDeath = std::chrono::seconds(2);

// For a script without a value to finish the callback that it is in, and end well.
constexpr auto kGraceAtLimit = std::chrono::milliseconds(100);

constexpr auto kLongCall = std::chrono::milliseconds(1);

constexpr std::size_t kCancellationsInOneTurn = 256;

std::uint32_t size_of(std::string_view text) {
  return static_cast<std::uint32_t>(text.size());
}

// A job that has begun is not given up at the first hiccup.
constexpr auto kLeastDelay = std::chrono::seconds(1);

// The wait in the queue counts too.
Clock::duration longest_delay_for(const Job& job, const Config::Pool& pool) {
  const auto left = std::chrono::milliseconds(pool.queue_timeout_ms) - (Clock::now() - job.eligible_at);
  return std::max<Clock::duration>(left, kLeastDelay);
}

DeathCause cause_for(ErrorCode verdict, bool is_trial) {
  // A trial is meant to be stopped, which must not look like a user's job that was.
  if (is_trial && verdict != ErrorCode::SandboxViolation) return DeathCause::Retired;
  switch (verdict) {
    case ErrorCode::Timeout: return DeathCause::Timeout;
    case ErrorCode::Aborted: return DeathCause::Cancelled;
    case ErrorCode::SandboxViolation: return DeathCause::Violation;
    default: return DeathCause::Stopped;
  }
}

}  // namespace

Execution::Execution(const Context& context, Egress* egress, Job& job, Lease worker, Handlers handlers)
    : job_(job),
      worker_(std::move(worker)),
      input_(context.config.input),
      ceiling_bytes_(context.config.ceilings.memory_mb * kMiB + input_.max_request_bytes),
      on_end_(std::move(handlers.on_end)),
      number_(worker_->begin_job()),
      clock_(job.limits, Clock::now(), longest_delay_for(job, context.config.pool)),
      usage_(worker_),
      waits_(context.loop, worker_, number_, clock_, std::move(handlers.waits)),
      log_(job.limits.max_log_bytes),
      calls_(
          {std::make_unique<ToolService>(
               context.loop, *job.client, job.request, job.limits, input_,
               [this](bool is_asking) { clock_.set_asking(Clock::now(), is_asking); }),
           std::make_unique<FileService>(job.workspace, job.limits),
           std::make_unique<NetworkService>(
               egress, Requester{job.id, job.owner, job.request.tenant, job.request.network, job.limits})},
          {std::bind_front(&Execution::send_reply, this), [this](Error error) { stop(std::move(error)); }}),
      transfer_(*job.workspace),
      timer_(context.loop, [this] { on_timer(); }) {}

void Execution::start() {
  const JobRequest& request = job_.request;
  worker_.listen(*this, WorkerState::Active);
  const std::int64_t more_bytes = (job_.session ? 0 : request.input_bytes()) +
                                  (job_.reuse.kind == WorkerKind::Rewindable ? kLargestSavedBytes : 0);
  if (const Result<> capped = worker_->cap_memory(job_.limits.memory_mb, more_bytes); !capped) {
    stop({ErrorCode::Internal, text("The worker's memory could not be capped: {}.", capped.error())});
    return;
  }
  timer_.set(clock_.next_check(Clock::now(), {}));
  if (request.files.size() == 0) return send_job();
  transfer_.write(request.files, std::bind_front(&Execution::on_files_written, this));
}

void Execution::on_files_written(const FileTransfer::Moved& written) {
  if (verdict_) return;
  job_.request.files = {};
  if (written) return send_job();
  verdict_ = written.error();
  finish({.is_worker_sound = true, .rewound = ReadyPart{}});
}

void Execution::send_job() {
  has_sent_job_ = true;
  const JobRequest& request = job_.request;
  const bool in_session = job_.session != nullptr;
  const JobPart part{.limits = job_.limits,
                     .max_tool_arguments_bytes = input_.max_tool_arguments_bytes,
                     .max_depth = input_.max_depth,
                     .ceiling_bytes = ceiling_bytes_,
                     .worker_survives = in_session,
                     .keeps_variables = in_session,
                     .has_loose_rlimits = in_session,
                     .code_bytes = size_of(request.code.view()),
                     .options_bytes = size_of(request.options),
                     .globals_bytes = size_of(request.globals.text.view()),
                     .data_bytes = size_of(request.data.text.view()),
                     .globals_facts = request.globals.facts,
                     .data_facts = request.data.facts};
  worker_->send({SharedText::borrow(frame_head(FrameKind::Job, number_, part, request.input_bytes())),
                 request.code, SharedText::borrow(request.options), request.globals.text, request.data.text});
}

bool Execution::stop(Error error) {
  if (is_collecting_) {
    const bool stands = !verdict_;
    on_files_collected(std::unexpected(std::move(error)));
    return stands;
  }
  if (verdict_ || has_ended_) return false;
  worker_->kill(cause_for(error.code, job_.request.is_trial));
  verdict_ = std::move(error);
  waits_.stop();
  timer_.set(kLongestWaitForDeath);
  return true;
}

double Execution::take_turn_cpu_ms() {
  const Clock::duration used = cpu();
  return to_milliseconds(std::max(used - std::exchange(cpu_of_past_turns_, used), Clock::duration()));
}

void Execution::on_timer() {
  if (is_collecting_)
    return on_files_collected(std::unexpected(timeout_error(TimeLimit::Delay, job_.limits)));
  if (pending_end_) return wind_up();
  if (verdict_) return finish({});
  const auto now = Clock::now();
  const auto used = cpu();
  charge_silent_sleep(now, used);
  if (const auto limit = clock_.exceeded(now, used)) {
    const bool is_for_waiting = limit == TimeLimit::Wall || limit == TimeLimit::ToolWait;
    if (!is_for_waiting || !waits_.offer_to_end()) {
      stop(timeout_error(*limit, job_.limits));
      return;
    }
    clock_.extend(now, used, kGraceAtLimit);
  }
  timer_.set(clock_.next_check(now, used));
}

// Only a worker that was taken over does this. It must be seen twice, since an honest one may have written a
// frame that has yet to be read.
void Execution::charge_silent_sleep(Clock::time_point now, Clock::duration used) {
  const bool is_held_up =
      !has_sent_job_ || is_waiting() || calls_.has_open(ServiceKind::Files) || job_.client->is_congested();
  const auto before = std::exchange(silent_sleep_, std::nullopt);
  if (is_held_up || !worker_->is_sleeping()) return;
  if (before && before->second == used) clock_.charge_sleep(now - before->first);
  silent_sleep_ = {now, used};
}

std::optional<std::int64_t> Execution::permit(const Frame& frame) const {
  if (pending_end_ && frame.kind == FrameKind::Ready && job_.reuse.kind == WorkerKind::Rewindable)
    return pending_end_->rewound ? std::nullopt : std::optional(0);
  if (!has_sent_job_ || has_ended_ || waits_.is_asleep()) return std::nullopt;
  switch (frame.kind) {
    case FrameKind::Log:
      return log_.is_truncated() ? std::nullopt
                                 : std::optional(job_.limits.max_log_bytes + kLogOvershootBytes);
    case FrameKind::Call: return calls_.permit(from_bytes<CallPart>(frame.part));
    case FrameKind::Waiting: return 0;
    case FrameKind::Value: return job_.limits.max_result_bytes;
    case FrameKind::Failure: return kLargestFailureText;
    default: return std::nullopt;
  }
}

void Execution::on_partial_frame(const Frame& frame) {
  if (frame.kind != FrameKind::Log || has_ended_) return;
  const std::string_view entry = frame.text;
  const std::string_view kind = entry.substr(0, from_bytes<LogPart>(frame.part).kind_bytes);
  log_.prepare(kind, entry.substr(kind.size()));
}

void Execution::on_frame(Frame frame) {
  if (frame.kind == FrameKind::Ready) pending_end_->rewound = from_bytes<ReadyPart>(frame.part);
  if (has_ended_) return;
  has_heard_from_worker_ = true;
  if (frame.kind == FrameKind::Log) return on_log(frame);
  if (verdict_) return;
  switch (frame.kind) {
    case FrameKind::Call: return on_call(std::move(frame));
    case FrameKind::Waiting:
      return waits_.begin(from_bytes<WaitingPart>(frame.part),
                          calls_.has_open(ServiceKind::Tools) || calls_.has_open(ServiceKind::Network));
    case FrameKind::Value: return on_value(std::move(frame));
    default: return on_failure(frame);
  }
}

void Execution::on_broken_protocol(const std::string& what) {
  if (pending_end_) pending_end_->is_worker_sound = false;
  stop(violation_error(what));
}

void Execution::on_death(const Death& death) {
  if (pending_end_) {
    pending_end_->is_worker_sound = false;
    return;
  }
  const bool was_oom_killed = death.oom && death.oom->killed;
  const bool is_undelivered =
      !verdict_ && (!has_sent_job_ || death.left_input_unread) && !has_heard_from_worker_ && !was_oom_killed;
  if (!verdict_) verdict_ = verdict_on_death(death);
  usage_.settle({death.exit.cpu_us, death.exit.peak_rss_kb, -1}, elapsed(), stats_);
  // That may have been an earlier job's.
  if (job_.reuse.is_reused) stats_.peak_memory_mb.reset();
  finish({.is_undelivered = is_undelivered});
}

void Execution::on_log(const Frame& frame) {
  const auto part = from_bytes<LogPart>(frame.part);
  if (part.level > EntryLevel::Status || part.kind_bytes > frame.text.size()) {
    stop(violation_error("a malformed log entry"));
    return;
  }
  const std::string_view entry = frame.text;
  stream(log_.add(part.level, entry.substr(0, part.kind_bytes), entry.substr(part.kind_bytes)));
}

void Execution::stream(const std::optional<SplitText>& log_entry) {
  if (log_entry && job_.request.stream) job_.client->on_event(*log_entry);
}

void Execution::on_call(Frame frame) {
  const auto part = from_bytes<CallPart>(frame.part);
  called_at_ = Clock::now();
  if (const Result<> started = calls_.start(part, SharedText(std::move(frame.text)), frame.facts); !started) {
    stop(violation_error(started.error()));
  } else if (part.service == ServiceKind::Tools && job_.client->is_congested()) {
    worker_->set_reading(false);
  }
}

void Execution::send_reply(const ReplyPart& part, const ServiceReply& reply) {
  if (has_ended_) return;
  // Replies that a busy script has not taken yet lie here, and are its memory all the same.
  if (std::cmp_greater(worker_->unsent_bytes() + waits_.held_bytes(), job_.limits.memory_mb * kMiB)) {
    const bool is_kept_from_them = job_.holding.phase == JobPhase::Runnable;
    stop(is_kept_from_them ? backlog_error() : memory_error(job_.limits));
  }
  if (verdict_) return;
  const bool is_blocking = calls_.blocks(part.service);
  usage_.add_cpu(reply.cpu);
  if (is_blocking) clock_.charge_call(Clock::now() - called_at_, reply.work, reply.cpu);
  // A call is charged when it ends, so it can pass a limit sooner than the timer expects.
  if (reply.work > kLongCall) on_timer();
  if (!verdict_) waits_.send_reply(part, reply.text, is_blocking);
}

void Execution::resume() {
  if (!has_ended_) worker_->set_reading(true);
}

void Execution::on_value(Frame frame) {
  usage_.settle(from_bytes<Usage>(frame.part), elapsed(), stats_);
  if (frame.facts.depth > input_.max_depth) {
    verdict_ = too_deep_error(input_.max_depth);
    frame.text.clear();
  }
  finish({.outcome = {.value = SharedText(std::move(frame.text))}, .is_worker_sound = true});
}

void Execution::on_failure(const Frame& frame) {
  const auto part = from_bytes<FailurePart>(frame.part);
  usage_.settle(part.usage, elapsed(), stats_);
  verdict_ =
      verdict_on_fault(part.fault, frame.text, job_.limits).value_or(violation_error("an unknown fault"));
  finish({.is_worker_sound = part.is_fatal == 0 && !verdict_->is_system_error()});
}

void Execution::finish(Ending ending) {
  has_ended_ = true;
  timer_.cancel();
  waits_.stop();
  const auto now = Clock::now();
  const Clock::duration own = clock_.own(now, cpu());
  // A job that was preempted as it ended may hand its worker on.
  worker_->set_suspended(false);
  transfer_.cancel();
  stats_.wall_ms = to_milliseconds(own);
  stats_.tool_wait_ms = to_milliseconds(clock_.tool_wait(now));
  stats_.approval_wait_ms = clock_.approval_wait(now).transform(to_milliseconds);
  stats_.tool_calls = calls_.count(ServiceKind::Tools);
  stats_.requests = calls_.count(ServiceKind::Network);
  pending_end_ = std::move(ending);
  wind_up();
}

void Execution::wind_up() {
  // A script can leave 100,000 calls open, and the client is told of each.
  for (const std::string& warning : calls_.cancel(kCancellationsInOneTurn)) {
    if (!log_.is_truncated()) stream(log_.warn(warning));
  }
  if (calls_.has_open()) return timer_.set(Clock::duration());

  if (!must_collect(*pending_end_)) return conclude(*std::exchange(pending_end_, std::nullopt));
  is_collecting_ = true;
  const auto room =
      job_.limits.max_result_bytes - static_cast<std::int64_t>(pending_end_->outcome.value.size());
  if (job_.workspace->is_unused()) return on_files_collected(SharedText("{}"));
  timer_.set(std::max<Clock::duration>(clock_.delay_left(Clock::now(), cpu()), kLeastDelay));
  transfer_.collect(*job_.request.collect, room, std::bind_front(&Execution::on_files_collected, this));
}

// What a script wrote before it failed may be all that there is to show. But nobody waits for it after a
// cancellation.
bool Execution::must_collect(const Ending& ending) const {
  if (!job_.request.collect || !has_sent_job_ || ending.is_undelivered) return false;
  return !verdict_ || (!verdict_->is_system_error() && verdict_->code != ErrorCode::Aborted);
}

void Execution::on_files_collected(FileTransfer::Moved files) {
  timer_.cancel();
  transfer_.cancel();
  is_collecting_ = false;
  Ending ending = *std::exchange(pending_end_, std::nullopt);
  if (files) {
    ending.outcome.files = std::move(*files);
  } else if (!verdict_) {
    verdict_ = std::move(files.error());
  } else if (!log_.is_truncated()) {
    stream(log_.warn("No files were collected. " + files.error().message));
  }
  conclude(std::move(ending));
}

void Execution::conclude(Ending ending) {
  ending.worker = std::move(worker_);
  const double accounted_ms = stats_.wall_ms + stats_.approval_wait_ms.value_or(0);
  stats_.queue_ms = std::max(to_milliseconds(Clock::now() - job_.accepted_at) - accounted_ms, 0.0);
  // A second run would repeat its calls, or find the session's variables changed.
  if (verdict_ && (calls_.may_have_had_effect() || job_.session)) verdict_->retryable = false;

  Outcome& outcome = ending.outcome;
  outcome.error = std::move(verdict_);
  // The shell logs its output so that it outlives a failure. A value has all of it.
  if (outcome.error || job_.request.language != kShell) {
    outcome.logs_truncated = log_.is_truncated();
    outcome.logs = log_.take_entries();
  }
  outcome.stats = stats_;
  on_end_(std::move(ending));
}

}  // namespace sandboxd
