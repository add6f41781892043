#pragma once

#include <map>
#include <optional>

#include "policy/config/config.h"
#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/jobs/job_clock.h"
#include "supervisor/jobs/job_log.h"
#include "supervisor/pool/worker.h"
#include "supervisor/services/files.h"

namespace sandboxd {

// One job on one worker, from dispatch to its outcome.
//
// Timeout, cancellation and a broken protocol all end it the same way: record the verdict, kill the worker,
// and answer once it is dead and its last log entries are read. The first verdict stands.
class Execution final : private WorkerHolder {
 public:
  struct Ending {
    Outcome outcome;
    // The worker, if it still lives. It has no holder now.
    Worker* worker = nullptr;
    // The worker answered, and could run another job.
    bool is_worker_sound = false;
    // The worker died before it had read the job, so no code ran.
    bool is_false_start = false;
  };

  struct Handlers {
    // is_waiting() has changed.
    Callback on_activity;
    // The last call, and never from inside start().
    std::function<void(Ending)> on_end;
  };

  Execution(EventLoop& loop, Job& job, Worker& worker, const Config::Input& input, Handlers handlers);

  void start();

  // Ends the job with `error`, unless it has a verdict already. Says whether this one stands.
  bool stop(Error error);

  // A client's answer to a tool call: the result, or a JSON-RPC error object.
  enum class Answer : std::uint8_t { Value, Error };
  void answer_call(std::uint32_t call, Answer answer, const JsonText& json);

  // The client is no longer congested.
  void resume();

  bool is_waiting() const { return is_waiting_; }
  pid_t worker_pid() const { return worker_.pid(); }
  Clock::duration elapsed() const { return clock_.elapsed(Clock::now()); }
  Clock::duration cpu() const;

 private:
  std::optional<std::int64_t> permit(const Worker& worker, FrameKind kind) const override;
  void on_frame(Worker& worker, Frame frame) override;
  void on_broken_protocol(Worker& worker, const std::string& what) override;
  void on_death(Worker& worker, const Death& death) override;

  void on_log(const Frame& frame);
  void on_tool_call(Frame frame);
  void on_file_call(Frame frame);
  void on_value(Frame frame);
  void on_failure(const Frame& frame);
  void on_timer();

  void add_log_entry(EntryLevel level, std::string_view kind, std::string_view message);
  bool stop_if_replies_pile_up();
  void set_waiting(bool is_waiting);
  void record_usage(const Usage& usage);
  void finish(Ending ending);

  Job& job_;
  Worker& worker_;
  const Config::Input input_;
  Handlers handlers_;
  JobClock clock_;
  JobLog log_;
  FileCalls file_calls_;
  Timer timer_;
  std::optional<Error> verdict_;
  Stats stats_;
  std::int64_t cpu_before_us_ = 0;
  // For each call that has no answer yet, the index of its tool.
  std::map<std::uint32_t, std::uint32_t> open_calls_;
  std::uint32_t replies_sent_ = 0;
  bool has_heard_from_worker_ = false;
  bool is_waiting_ = false;
  bool has_ended_ = false;
};

}  // namespace sandboxd
