#pragma once

#include <deque>

#include "clients/sandboxctl/daemon/client.h"
#include "ipc/json/writer.h"

namespace sandboxd::cli {

// What a session has lost since its user was last told. Each takes in the one before it.
enum class Loss : std::uint8_t { Nothing, Variables, Session };

// A sentence for the user; empty for `Nothing`.
std::string_view describe_loss(Loss loss);

// A job, from when it is asked for until it has an answer.
struct Job {
  JsonObject params;
  Client::Answer answer;
  Client::EventHandler on_event;
  // Where a session runs several, since each loses its variables on its own.
  std::string profile;
  bool is_cancelled = false;
  // Set while the daemon has the job.
  std::optional<std::int64_t> request;
};

// Runs a job outside any session.
void run_job(Client& client, const std::shared_ptr<Job>& job);

// The job still gets its answer.
void cancel_job(Client& client, Job& job);

// Runs jobs one after another in a session, which it opens when it has none or the daemon has let it go.
// Keep it until the client has finished.
class Notebook {
 public:
  // `terms` are the params of `session.open`.
  Notebook(Client& client, std::string terms) : client_(client), terms_(std::move(terms)) {}

  // Opens the session ahead of the first job, which must wait for `answer`.
  void open(Client::Answer answer);
  void run(std::shared_ptr<Job> job);
  void close();

  // Ask when a job has its answer. Each loss is reported once.
  Loss take_loss(const std::string& profile = {});

  bool is_idle() const { return jobs_.empty(); }

 private:
  void start_first();
  void execute_first();
  void finish_first(const Attempt<std::string>& answer);
  void note_reset(const JsonValue& outcome, const std::string& profile);

  Client& client_;
  std::string terms_;
  std::string session_;
  std::deque<std::shared_ptr<Job>> jobs_;
  struct Variables {
    bool are_lost = false;
    // The daemon says `stateReset` when a job loses them, and once more in the next outcome.
    bool expects_reminder = false;
  };
  // By profile.
  std::map<std::string, Variables> variables_;
  bool is_session_lost_ = false;
  bool has_reopened_ = false;
  bool is_closed_ = false;
};

}  // namespace sandboxd::cli
