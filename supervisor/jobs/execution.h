#pragma once

#include <optional>

#include "policy/config/config.h"
#include "supervisor/io/events.h"
#include "supervisor/jobs/job.h"
#include "supervisor/jobs/job_clock.h"
#include "supervisor/jobs/job_log.h"
#include "supervisor/jobs/job_usage.h"
#include "supervisor/jobs/waits.h"
#include "supervisor/model/context.h"
#include "supervisor/pool/worker.h"
#include "supervisor/services/calls.h"
#include "supervisor/services/file_transfer.h"

namespace sandboxd {

class Egress;

// One job on one worker, from dispatch to its outcome.
//
// Timeout, cancellation and a broken protocol all end it the same way: record the verdict, kill the worker,
// and answer once it is dead and its last log entries are read. The first verdict stands.
//
// The job holds its worker while `files` is written before the code runs, and while `collect` is read after
// it.
class Execution final : private WorkerListener {
 public:
  struct Ending {
    Outcome outcome;
    Lease worker;
    // The worker answered, and could run another job.
    bool is_worker_sound = false;
    // From a rewindable worker that is done rewinding already, or has nothing to rewind.
    std::optional<ReadyPart> rewound;
    // The worker died before it had read the job, so no code ran.
    bool is_undelivered = false;
  };

  struct Handlers {
    Waits::Handlers waits;
    // The last call, and never from inside start().
    std::function<void(Ending)> on_end;
  };

  Execution(const Context& context, Egress* egress, Job& job, Lease worker, Handlers handlers);

  void start();

  // Ends the job with `error`, unless it has a verdict already. Says whether this one stands.
  bool stop(Error error);

  // The client is no longer congested.
  void resume();

  void take_turn() { waits_.take_turn(); }
  std::optional<std::int64_t> preempt() { return waits_.preempt(); }
  // What it has used since the last call.
  double take_turn_cpu_ms();

  bool is_waiting() const { return job_.holding.phase != JobPhase::Computing; }
  pid_t worker_pid() const { return worker_->pid(); }
  Clock::duration elapsed() const { return clock_.elapsed(Clock::now()); }
  Clock::duration cpu() const { return usage_.cpu(); }

 private:
  std::optional<std::int64_t> permit(const Frame& frame) const override;
  void on_partial_frame(const Frame& frame) override;
  void on_frame(Frame frame) override;
  void on_broken_protocol(const std::string& what) override;
  void on_death(const Death& death) override;

  void send_job();
  void on_files_written(const FileTransfer::Moved& written);
  void on_log(const Frame& frame);
  void on_call(Frame frame);
  void send_reply(const ReplyPart& part, const ServiceReply& reply);
  void on_value(Frame frame);
  void on_failure(const Frame& frame);
  void on_timer();
  void charge_silent_sleep(Clock::time_point now, Clock::duration used);

  void stream(const std::optional<SplitText>& log_entry);
  void finish(Ending ending);
  void wind_up();
  bool must_collect(const Ending& ending) const;
  void on_files_collected(FileTransfer::Moved files);
  void conclude(Ending ending);

  Job& job_;
  Lease worker_;
  const Config::Input input_;
  const std::int64_t ceiling_bytes_;
  std::function<void(Ending)> on_end_;
  std::uint32_t number_;
  JobClock clock_;
  JobUsage usage_;
  Waits waits_;
  JobLog log_;
  Calls calls_;
  FileTransfer transfer_;
  // While its open calls are being cancelled, and then while its files are being collected.
  std::optional<Ending> pending_end_;
  Timer timer_;
  std::optional<Error> verdict_;
  Stats stats_;
  Clock::duration cpu_of_past_turns_{};
  Clock::time_point called_at_;
  // When the worker was last found in a sleep that it had not announced, and its CPU time then.
  std::optional<std::pair<Clock::time_point, Clock::duration>> silent_sleep_;
  bool has_sent_job_ = false;
  bool has_heard_from_worker_ = false;
  bool is_collecting_ = false;
  bool has_ended_ = false;
};

}  // namespace sandboxd
