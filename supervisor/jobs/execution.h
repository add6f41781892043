#pragma once

#include <optional>

#include "policy/config/config.h"
#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/jobs/job_clock.h"
#include "supervisor/jobs/job_log.h"
#include "supervisor/pool/worker.h"
#include "supervisor/services/calls.h"

namespace sandboxd {

// One job on one worker, from dispatch to its outcome.
//
// Timeout, cancellation and a broken protocol all end it the same way: record the verdict, kill the worker,
// and answer once it is dead and its last log entries are read. The first verdict stands.
class Execution final : private WorkerListener {
 public:
  struct Ending {
    Outcome outcome;
    Lease worker;
    // The worker answered, and could run another job.
    bool is_worker_sound = false;
    // The worker died before it had read the job, so no code ran.
    bool is_undelivered = false;
  };

  struct Handlers {
    // is_waiting() has changed.
    Callback on_activity;
    // The last call, and never from inside start().
    std::function<void(Ending)> on_end;
  };

  Execution(EventLoop& loop, Job& job, Lease worker, const Config::Input& input, Handlers handlers);

  void start();

  // Ends the job with `error`, unless it has a verdict already. Says whether this one stands.
  bool stop(Error error);

  // The client is no longer congested.
  void resume();

  bool is_waiting() const { return is_waiting_; }
  pid_t worker_pid() const { return worker_->pid(); }
  Clock::duration elapsed() const { return clock_.elapsed(Clock::now()); }
  Clock::duration cpu() const;

 private:
  std::optional<std::int64_t> permit(const Frame& frame) const override;
  void on_frame(Frame frame) override;
  void on_broken_protocol(const std::string& what) override;
  void on_death(const Death& death) override;

  void on_log(const Frame& frame);
  void on_call(Frame frame);
  void send_reply(const ReplyPart& part, const SharedText& content);
  void on_value(Frame frame);
  void on_failure(const Frame& frame);
  void on_timer();

  void add_log_entry(EntryLevel level, std::string_view kind, std::string_view message);
  void set_waiting(bool is_waiting);
  void record_usage(const Usage& usage);
  void finish(Ending ending);

  Job& job_;
  Lease worker_;
  const Config::Input input_;
  Handlers handlers_;
  JobClock clock_;
  JobLog log_;
  Calls calls_;
  Timer timer_;
  std::optional<Error> verdict_;
  Stats stats_;
  std::int64_t cpu_before_us_ = 0;
  std::uint32_t number_ = 0;
  std::uint32_t replies_sent_ = 0;
  bool has_heard_from_worker_ = false;
  bool is_waiting_ = false;
  bool has_ended_ = false;
};

}  // namespace sandboxd
