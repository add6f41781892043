#include "worker/job/runner.h"

#include <unistd.h>

#include <cmath>

#include <v8-primitive.h>

#include "ipc/json/writer.h"
#include "policy/confinement/rlimits.h"
#include "worker/engine/strings.h"
#include "worker/job/fatal_errors.h"
#include "worker/job/warm_up_jobs.h"
#include "worker/memory/futex_waits.h"

namespace sandboxd {
namespace {

// Enough for Maglev to compile the path that every job takes. Its code writes no feedback, and each page of
// that would be copied for each worker.
constexpr int kTemplateWarmUps = 700;
// Enough to compile what they use and to give it feedback. More would only fill the template with machine
// code.
constexpr int kVariedWarmUps = 10;

// As guest/host.d.ts has it.
v8::Local<v8::Value> to_js(v8::Isolate* isolate, const JsonFacts& facts) {
  return v8::Integer::New(isolate, (facts.may_have_tags ? 1 : 0) | (facts.has_long_integer ? 2 : 0));
}

Result<> without_value(const Result<v8::Local<v8::Value>>& result) {
  return result.transform([](v8::Local<v8::Value>) {});
}

}  // namespace

void abandon_setup(int socket, std::string_view reason) {
  Channel channel;
  channel.connect(socket);
  channel.send(FrameKind::SetupFailed, NoPart{}, reason);
  ::_exit(1);
}

Runner::Runner(Engine& engine)
    : engine_(engine), isolate_(engine.isolate()), host_(isolate_, channel_), guest_(isolate_) {
  report_fatal_errors(isolate_, channel_, host_.job_has_ended());
}

Result<std::string> Runner::prepare(bool has_libraries) {
  has_libraries_ = has_libraries;
  const v8::HandleScope handles(isolate_);
  const auto contents = guest_.call("describeProfile");
  RETURN_IF_FAILED(contents);
  for (int round = 0; round < kVariedWarmUps; ++round) {
    for (const std::string& frames : varied_warm_ups(round)) RETURN_IF_FAILED(warm_up(frames));
  }
  for (int round = 0; round < kTemplateWarmUps; ++round) {
    RETURN_IF_FAILED(guest_.call("reseed"));
    RETURN_IF_FAILED(warm_up(function_warm_up(round)));
    RETURN_IF_FAILED(warm_up(valueless_warm_up(round)));
  }
  engine_.empty_young_generation();
  last_warm_ups_ = {function_warm_up(kTemplateWarmUps), function_warm_up(kTemplateWarmUps + 1)};
  return to_utf8(isolate_, contents->As<v8::String>(), kMiB);
}

Result<> Runner::warm_up(std::string_view frames) {
  channel_.preload(frames);
  return run(channel_.receive_job());
}

void Runner::serve(int socket, ForkRequest request, std::int64_t inherited_data_bytes) {
  const v8::HandleScope handles(isolate_);
  if (request == ForkRequest::Ahead) {
    if (const Result<> warmed = warm_up(last_warm_ups_.of_worker); !warmed)
      abandon_setup(socket, warmed.error());
    if (const auto warmed = has_libraries_ ? without_value(guest_.call("warmUpWorker")) : Result<>(); !warmed)
      abandon_setup(socket, warmed.error());
    // Sets nothing that lasts: it takes the page faults of the call that comes with the job.
    engine_.limit_growth(kLargestMemoryMb * kMiB);
  }
  take_jobs(socket, {}, inherited_data_bytes);
}

void Runner::serve_and_rewind(int socket, Rewinder& rewinder, std::int64_t inherited_data_bytes) {
  rewinder_ = &rewinder;
  const auto serve_once = [&](Rewinder::Handover last) {
    const v8::HandleScope handles(isolate_);
    take_jobs(socket, last, inherited_data_bytes);
  };
  rewinder.repeat(std::cref(serve_once));
}

void Runner::leave_job() {
  if (rewinder_ != nullptr) {
    const Obstacle obstacle = rewinder_->rewind({channel_.job(), channel_.bytes_read()});
    channel_.send(FrameKind::Ready, ReadyPart{.obstacle = obstacle});
  }
  channel_.wait_for_end();
}

void Runner::take_jobs(int socket, Rewinder::Handover last, std::int64_t inherited_data_bytes) {
  if (const Result<> begun = begin_worker(); !begun) abandon_setup(socket, begun.error());
  channel_.connect(socket, last.job);
  host_.on_last_answer = [this] { leave_job(); };
  divert_futex_waits([this](auto time) { block(time); });
  channel_.send(FrameKind::Ready,
                ReadyPart{last.job == 0 ? measure_usage(0).peak_rss_kb : 0, last.bytes_read});

  JobPart job = channel_.receive_job();
  if (!limit_resources(job, inherited_data_bytes)) ::_exit(1);
  // Only a session's job returns.
  for (;; job = channel_.receive_job()) {
    // A script can break the runtime, by overflowing the stack beneath it, say. That is the script's fault.
    if (const Result<> ran = run(job); !ran && !host_.job_has_ended()) {
      host_.fail_job(Fault::Runtime, JsonObject().add("message", ran.error()).str());
    }
    engine_.drop_pending_work();
  }
}

Result<> Runner::begin_worker() {
  RETURN_IF_FAILED(guest_.call("reseed"));
  if (!has_libraries_) return {};
  RETURN_IF_FAILED(guest_.call("startLibrariesInWorker"));
  engine_.run_pending_work(false);
  return {};
}

// A hard limit cannot be raised again, so a session's allows for no one job's input or CPU time.
Result<> Runner::limit_resources(const JobPart& job, std::int64_t inherited_data_bytes) {
  const std::int64_t memory_bytes = job.limits.memory_mb * kMiB;
  const std::int64_t input_bytes =
      job.has_loose_rlimits ? 0 : std::int64_t{job.code_bytes} + job.globals_bytes + job.data_bytes;
  engine_.limit_growth(memory_bytes);
  const std::int64_t fixed_bytes = inherited_data_bytes + kMemoryHeadroomMb * kMiB;
  if (rewinder_ != nullptr)
    return rewinder_->limit_data(fixed_bytes + input_bytes + memory_bytes, fixed_bytes + job.ceiling_bytes);
  RETURN_IF_FAILED(limit_data(fixed_bytes + input_bytes + memory_bytes));
  return job.has_loose_rlimits ? Result<>() : limit_cpu(job.limits.cpu_ms);
}

Result<> Runner::run(const JobPart& job) {
  host_.begin_job(job);
  replies_read_ = 0;
  RETURN_IF_FAILED(start(job));
  for (engine_.run_pending_work(host_.job_has_ended()); !host_.job_has_ended();
       engine_.run_pending_work(host_.job_has_ended()))
    RETURN_IF_FAILED(await_event());
  return {};
}

Result<> Runner::start(const JobPart& job) {
  const v8::HandleScope handles(isolate_);
  if (job.keeps_variables) RETURN_IF_FAILED(guest_.call("beginTurn"));
  const auto next_text = [this](std::size_t size) { return channel_.receive_text(isolate_, size); };
  // A braced list is evaluated in order.
  return without_value(guest_.run(
      "startJob",
      {next_text(job.code_bytes), next_text(job.options_bytes), next_text(job.globals_bytes),
       to_js(isolate_, job.globals_facts), next_text(job.data_bytes), to_js(isolate_, job.data_facts)}));
}

// The runtime runs one timer that is due, or else says how long it can sleep.
Result<> Runner::await_event() {
  const v8::HandleScope handles(isolate_);
  const auto stepped = guest_.run("step");
  RETURN_IF_FAILED(stepped);
  const double sleep_ms = (*stepped)->IsNumber() ? stepped->As<v8::Number>()->Value() : 0;
  // Timers that are always due must not keep a reply waiting.
  if (sleep_ms <= 0) {
    engine_.run_pending_work(host_.job_has_ended());
    return !host_.job_has_ended() && channel_.has_input() ? handle_event() : Result<>();
  }

  const auto may_end = guest_.call("mayEndAtLimit");
  RETURN_IF_FAILED(may_end);
  channel_.send(
      FrameKind::Waiting,
      WaitingPart{.sleep_us = std::isfinite(sleep_ms) ? std::llround(std::ceil(sleep_ms * 1e3)) : -1,
                  .replies_read = replies_read_,
                  .may_end_at_limit = (*may_end)->IsTrue()});
  return handle_event();
}

void Runner::block(std::optional<std::chrono::nanoseconds> time) {
  // What is left of a job that has ended is about to be terminated.
  if (host_.job_has_ended()) return;
  const std::int64_t sleep_us = time ? std::chrono::ceil<std::chrono::microseconds>(*time).count() : -1;
  channel_.send(FrameKind::Waiting, WaitingPart{.sleep_us = sleep_us, .is_blocked = true});
  channel_.await_wake();
}

Result<> Runner::handle_event() {
  const auto event = channel_.receive_event();
  if (const auto* wake = std::get_if<WakePart>(&event))
    return wake->is_at_limit ? without_value(guest_.run("endAtLimit")) : Result<>();
  const auto [reply, text_bytes] = std::get<Channel::Reply>(event);
  ++replies_read_;
  if (reply.service == ServiceKind::Network) {
    return without_value(guest_.run(
        "settleNetworkCall",
        {v8::Integer::NewFromUnsigned(isolate_, reply.number),
         reply.status == CallStatus::Done ? channel_.receive_buffer(isolate_, text_bytes)
                                          : channel_.receive_text(isolate_, text_bytes).As<v8::Value>()}));
  }
  return without_value(
      guest_.run("settleCall", {v8::Integer::NewFromUnsigned(isolate_, reply.number),
                                v8::Boolean::New(isolate_, reply.status != CallStatus::Done),
                                channel_.receive_text(isolate_, text_bytes), to_js(isolate_, reply.facts)}));
}

}  // namespace sandboxd
