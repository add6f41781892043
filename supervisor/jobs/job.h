#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "policy/config/config.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/model/caller.h"
#include "supervisor/model/outcome.h"
#include "supervisor/model/request.h"
#include "supervisor/pool/worker.h"
#include "supervisor/services/tools.h"

namespace sandboxd {

// Where a job's outcome goes. The job keeps it alive, and calls nothing after on_outcome.
class JobClient : public ToolClient {
 public:
  virtual ~JobClient() = default;

  virtual void on_outcome(const Outcome& outcome) = 0;

  // Whether its earlier output lies unread. Its jobs are then held back, which bounds what piles up for it.
  virtual bool is_congested() const = 0;

  // With `stream`: the members of a log entry's JSON object, without its braces.
  virtual void on_event(const SplitText& members) = 0;
};

enum class JobPhase : std::uint8_t {
  // It has no worker.
  Queued,
  // It has a turn, which is the right to use a core.
  Computing,
  // On a timer or a tool.
  Waiting,
  // Its wait is over or its turn was taken, and it is queued for another.
  Runnable,
};

// What a job holds of the pool. Only Capacity changes it.
struct Holding {
  JobPhase phase = JobPhase::Queued;
  std::int64_t bytes = 0;
};

// Who else among a job's relatives has a worker. Its value is the number of reserves that the job must leave
// alone: one is for a tenant's only job, and one more for a caller's, so that labels cannot use up both.
enum class Presence : std::uint8_t { Nobody, Caller, Tenant };

class Execution;
class Session;
class Workspace;

struct Job {
  std::string id;
  Caller owner;
  JobRequest request;
  Limits limits;
  std::unique_ptr<JobClient> client;
  Clock::time_point accepted_at;
  // Its session's, or else its own.
  std::shared_ptr<Workspace> workspace;
  // Null while it is queued.
  std::shared_ptr<Execution> execution;
  // How many workers died before they had read it.
  int redeliveries = 0;
  // Null outside a session.
  std::shared_ptr<Session> session;
  // Since when it has wanted a turn. In a session that is not before the job ahead of it has ended.
  Clock::time_point eligible_at;
  Holding holding;
  // For `isolation: "tenant"`.
  struct {
    // Empty for any other job.
    std::string key;
    // These two tell of its worker, once it has one.
    WorkerKind kind = WorkerKind::SingleUse;
    bool is_reused = false;
  } reuse;

  std::string_view profile() const { return profile_or_default(request.profile); }
  // It has no worker, and its session has none for it.
  bool needs_pool() const;
  bool is_next_in_line() const;
};

}  // namespace sandboxd
