#pragma once

#include <functional>

#include <v8-object.h>

#include "ipc/frames.h"
#include "worker/bindings/natives.h"
#include "worker/channel/channel.h"

namespace sandboxd {

// The functions through which the guest runtime reaches the supervisor; guest/host.d.ts describes them. The
// runtime keeps them to itself, and no script can reach one.
class Host {
 public:
  Host(v8::Isolate* isolate, Channel& channel) : isolate_(isolate), channel_(channel) {}
  Host(const Host&) = delete;

  void install(v8::Local<v8::Object> target);

  void begin_job(const JobPart& job);
  const bool& job_has_ended() const { return job_has_ended_; }

  void fail_job(Fault fault, std::string_view details_json, bool retires = false);

  // Is called when a job has been answered, unless the worker survives it. It must not return.
  std::function<void()> on_last_answer;

 private:
  using Call = NativeCall;

  // Once the job has ended, the method does nothing.
  template <void (Host::*method)(const Call&)>
  static void dispatch(const Call& call);

  void limit(const Call& call);
  void log(const Call& call);
  void call_file(const Call& call);
  void call_network(const Call& call);
  void call_tool(const Call& call);
  void succeed(const Call& call);
  void fail(const Call& call);

  template <typename Part>
  bool send_within(std::int64_t limit, FrameKind kind, const Part& part, v8::Local<v8::String> text);
  Usage usage() const;
  void end_job();

  v8::Isolate* isolate_;
  Channel& channel_;
  JobPart job_{};
  LogBudget log_budget_{0};
  bool job_has_ended_ = true;
};

}  // namespace sandboxd
