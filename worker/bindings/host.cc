#include "worker/bindings/host.h"

#include <array>

#include <v8-external.h>

#include "ipc/network_frames.h"
#include "worker/bindings/file_call.h"
#include "worker/engine/buffer_allocator.h"
#include "worker/engine/strings.h"
#include "worker/memory/allocation_watch.h"

namespace sandboxd {
namespace {

std::uint32_t to_index(v8::Local<v8::Value> value) {
  return value.As<v8::Uint32>()->Value();
}

}  // namespace

template <void (Host::*method)(const Host::Call&)>
void Host::dispatch(const Call& call) {
  auto* host = static_cast<Host*>(call.Data().As<v8::External>()->Value(v8::kExternalPointerTypeTagDefault));
  if (!host->job_has_ended_) (host->*method)(call);
}

void Host::install(v8::Local<v8::Object> target) {
  constexpr auto kNatives = std::to_array<Native>({
      {"callFile", dispatch<&Host::call_file>},
      {"callNetwork", dispatch<&Host::call_network>},
      {"callTool", dispatch<&Host::call_tool>},
      {"fail", dispatch<&Host::fail>},
      {"limit", dispatch<&Host::limit>},
      {"log", dispatch<&Host::log>},
      {"succeed", dispatch<&Host::succeed>},
  });
  install_natives(isolate_, target, kNatives,
                  v8::External::New(isolate_, this, v8::kExternalPointerTypeTagDefault));
}

void Host::begin_job(const JobPart& job) {
  job_ = job;
  log_budget_ = LogBudget(job.limits.max_log_bytes);
  job_has_ended_ = false;
  forget_refused_allocation();
}

void Host::limit(const Call& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  const std::string name = to_utf8(isolate_, call[0].As<v8::String>(), kKiB);
  const auto limits = std::to_array<std::pair<std::string_view, std::int64_t>>({
      {"depth", job_.max_depth},
      {"responseBytes", job_.limits.max_response_bytes},
      {"resultBytes", job_.limits.max_result_bytes},
      {"toolArgumentsBytes", job_.max_tool_arguments_bytes},
      {"toolCalls", job_.limits.max_tool_calls},
  });
  for (const auto& [key, value] : limits) {
    if (key == name) call.GetReturnValue().Set(static_cast<double>(value));
  }
}

// Each entry is written at once, so that it outlives a timeout or a crash.
void Host::log(const Call& call) {
  if (log_budget_.exceeded() || !has_arguments<&v8::Value::IsUint32, &v8::Value::IsString>(call)) return;
  const auto limit = static_cast<std::size_t>(job_.limits.max_log_bytes) + kLogOvershootBytes;
  std::string entry = call[2]->IsString() ? to_utf8(isolate_, call[2].As<v8::String>(), limit) : "";
  const LogPart part{static_cast<EntryLevel>(to_index(call[0])), static_cast<std::uint32_t>(entry.size())};
  entry += to_utf8(isolate_, call[1].As<v8::String>(), limit - entry.size());
  log_budget_.spend(entry.size());
  channel_.send(FrameKind::Log, part, entry);
  call.GetReturnValue().Set(!log_budget_.exceeded());
}

void Host::call_file(const Call& call) {
  sandboxd::call_file(channel_, call);
}

void Host::call_network(const Call& call) {
  using v8::Value;
  if (!has_arguments<&Value::IsUint32, &Value::IsUint32, &Value::IsUint32, &Value::IsArrayBufferView,
                     &Value::IsArrayBufferView>(call))
    return;
  const std::span<char> head = bytes_of_view(call[3]);
  const std::span<char> body = bytes_of_view(call[4]);
  // The guest checks both, with built-ins that a script can replace. To the supervisor either is a violation.
  if (head.size() > kLargestRequestHead || body.size() > kLargestBodyPiece)
    return void(isolate_->ThrowError("a part of a request is too large"));
  const CallPart part{ServiceKind::Network, to_index(call[0]), to_index(call[1]),
                      static_cast<std::uint32_t>(head.size()), to_index(call[2])};
  channel_.send(FrameKind::Call, part, {head.data(), head.size()}, {body.data(), body.size()});
  call.GetReturnValue().Set(channel_.is_connected());
}

void Host::call_tool(const Call& call) {
  if (!has_arguments<&v8::Value::IsUint32, &v8::Value::IsUint32, &v8::Value::IsString>(call)) return;
  const CallPart part{ServiceKind::Tools, to_index(call[0]), to_index(call[1])};
  call.GetReturnValue().Set(
      send_within(job_.max_tool_arguments_bytes, FrameKind::Call, part, call[2].As<v8::String>()));
}

void Host::succeed(const Call& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  if (send_within(job_.limits.max_result_bytes, FrameKind::Value, usage(), call[0].As<v8::String>())) {
    end_job();
  } else {
    fail_job(Fault::OutputTooLarge, "{}");
  }
}

void Host::fail(const Call& call) {
  if (!has_arguments<&v8::Value::IsUint32, &v8::Value::IsString>(call)) return;
  const auto details = call[1].As<v8::String>();
  const bool fits = details->Utf8LengthV2(isolate_) <= kLargestFailureText;
  fail_job(static_cast<Fault>(to_index(call[0])),
           fits ? to_utf8(isolate_, details, kLargestFailureText) : "{}", call[2]->IsTrue());
}

void Host::fail_job(Fault fault, std::string_view details_json, bool retires) {
  channel_.send(FrameKind::Failure, FailurePart{usage(), fault, retires}, details_json);
  end_job();
}

template <typename Part>
bool Host::send_within(std::int64_t limit, FrameKind kind, const Part& part, v8::Local<v8::String> text) {
  if (text->Length() > limit) return false;
  const std::size_t bytes = text->Utf8LengthV2(isolate_);
  if (bytes > static_cast<std::size_t>(limit)) return false;
  if (bytes == static_cast<std::size_t>(text->Length()) && text->IsOneByte()) {
    // ASCII goes out from the heap, without a copy that would count against the job.
    const v8::String::ValueView view(isolate_, text);
    channel_.send(kind, part, {reinterpret_cast<const char*>(view.data8()), bytes});
  } else {
    channel_.send(kind, part, to_utf8(isolate_, text, bytes));
  }
  return true;
}

Usage Host::usage() const {
  return measure_usage(static_cast<std::int64_t>(used_heap_bytes(isolate_)));
}

void Host::end_job() {
  job_has_ended_ = true;
  // Whatever the script still has queued never runs.
  if (job_.worker_survives) {
    isolate_->TerminateExecution();
  } else if (on_last_answer) {
    on_last_answer();
  }
}

}  // namespace sandboxd
