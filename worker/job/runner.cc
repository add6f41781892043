#include "worker/job/runner.h"

#include <unistd.h>

#include <cmath>

#include <v8-primitive.h>

#include "ipc/json/text.h"
#include "ipc/json/writer.h"
#include "policy/confinement/rlimits.h"
#include "worker/engine/strings.h"
#include "worker/job/fatal_errors.h"

namespace sandboxd {
namespace {

constexpr int kTemplateRehearsals = 40;

// The round makes the code new to V8, so that it is compiled rather than found in a cache.
std::string rehearsal_frame(int round) {
  const std::string code =
      quote_json(text("(data) => {{ const kept = data.filter((row) => row.score > {}).map((row) => ({{ "
                      "...row, label: `${{row.name}}!` }}));"
                      " return {{ kept, total: data.reduce((sum, row) => sum + row.score, 0) }}; }}",
                      round));
  const std::string data =
      R"([{"name":"a","score":95,"tags":[true,null]},{"name":"b","score":0.5,"tags":[]}])";
  const JobPart job{.code_bytes = static_cast<std::uint32_t>(code.size()),
                    .data_bytes = static_cast<std::uint32_t>(data.size())};
  return frame_head(FrameKind::Job, job, code.size() + data.size()) + code + data;
}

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
  report_fatal_memory_errors(isolate_, channel_);
}

Result<> Runner::prepare() {
  RETURN_IF_FAILED(guest_.load(host_));
  for (int round = 0; round < kTemplateRehearsals; ++round) RETURN_IF_FAILED(rehearse(round));
  return {};
}

Result<> Runner::rehearse(int round) {
  channel_.preload(rehearsal_frame(round));
  return run(receive_job());
}

void Runner::serve(int socket, std::int64_t inherited_data_bytes) {
  const v8::HandleScope handles(isolate_);
  const Result<> warmed =
      rehearse(kTemplateRehearsals).and_then([this] { return without_value(guest_.call("beginWorker")); });
  if (!warmed) abandon_setup(socket, warmed.error());
  // Sets nothing that lasts: it takes the page faults of the call that comes with the job.
  engine_.limit_growth(kLargestMemoryMb * kMiB);
  channel_.connect(socket);
  channel_.send(FrameKind::Ready, ReadyPart{measure_usage(0).peak_rss_kb});

  const JobPart job = receive_job();
  const std::int64_t memory_bytes = job.limits.memory_mb * kMiB;
  const std::int64_t input_bytes = std::int64_t{job.code_bytes} + job.globals_bytes + job.data_bytes;
  const Result<> limited =
      limit_data(inherited_data_bytes + input_bytes + memory_bytes + kMemoryHeadroomMb * kMiB).and_then([&] {
        return limit_cpu(job.limits.cpu_ms);
      });
  if (!limited) ::_exit(1);
  engine_.limit_growth(memory_bytes);
  // A script can break the runtime, by overflowing the stack beneath it, say. That is the script's fault.
  if (const Result<> ran = run(job); !ran)
    host_.fail_job(Fault::Runtime, JsonObject().add("message", ran.error()).str());
  channel_.wait_for_end();
}

JobPart Runner::receive_job() {
  channel_.receive<FrameHeader>();
  return channel_.receive<JobPart>();
}

Result<> Runner::run(const JobPart& job) {
  host_.begin_job(job);
  replies_read_ = 0;
  RETURN_IF_FAILED(start(job));
  for (engine_.run_pending_work(); !host_.job_has_ended(); engine_.run_pending_work())
    RETURN_IF_FAILED(await_event());
  return {};
}

Result<> Runner::start(const JobPart& job) {
  const v8::HandleScope handles(isolate_);
  const auto next_text = [this](std::size_t size) { return channel_.receive_text(isolate_, size); };
  // A braced list is evaluated in order.
  return without_value(guest_.call(
      "startJob",
      {next_text(job.code_bytes), next_text(job.options_bytes), next_text(job.globals_bytes),
       to_js(isolate_, job.globals_facts), next_text(job.data_bytes), to_js(isolate_, job.data_facts)}));
}

// The runtime runs one timer that is due, or else says how long it can sleep.
Result<> Runner::await_event() {
  const v8::HandleScope handles(isolate_);
  const auto stepped = guest_.call("step");
  RETURN_IF_FAILED(stepped);
  const double sleep_ms = stepped->As<v8::Number>()->Value();
  // Timers that are always due must not keep a reply waiting.
  if (sleep_ms <= 0) {
    engine_.run_pending_work();
    return !host_.job_has_ended() && channel_.wait_for_input(std::chrono::nanoseconds(0)) ? deliver_reply()
                                                                                          : Result<>();
  }

  std::optional<std::chrono::nanoseconds> patience;
  if (std::isfinite(sleep_ms)) patience = std::chrono::nanoseconds(std::llround(sleep_ms * 1e6));
  // Saying so lets another job start in the meantime.
  channel_.send(FrameKind::Waiting, WaitingPart{replies_read_});
  if (channel_.wait_for_input(patience)) return deliver_reply();
  channel_.send(FrameKind::Resumed, NoPart{});
  return {};
}

Result<> Runner::deliver_reply() {
  const auto header = channel_.receive<FrameHeader>();
  const auto reply = channel_.receive<ReplyPart>();
  ++replies_read_;
  return without_value(guest_.call(
      "settleCall",
      {v8::Integer::NewFromUnsigned(isolate_, reply.call), v8::Boolean::New(isolate_, reply.is_error != 0),
       channel_.receive_text(isolate_, header.text_bytes), to_js(isolate_, reply.facts)}));
}

}  // namespace sandboxd
