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
#include "supervisor/services/tools.h"

namespace sandboxd {

// Where a job's outcome goes. The job keeps it alive, and calls nothing after on_outcome.
class JobClient : public ToolClient {
 public:
  virtual ~JobClient() = default;

  virtual void on_outcome(const Outcome& outcome) = 0;

  // Whether its earlier output lies unread. Its jobs are then held back, which bounds what piles up for it.
  virtual bool is_congested() const = 0;

  // With `stream`: a log entry, as a JSON object.
  virtual void on_event(const JsonObject& entry) = 0;
};

class Execution;
class Session;

struct Job {
  std::string id;
  Caller owner;
  JobRequest request;
  Limits limits;
  std::unique_ptr<JobClient> client;
  Clock::time_point accepted_at;
  // Null while it is queued.
  std::shared_ptr<Execution> execution;
  // How many workers died before they had read it.
  int redeliveries = 0;
  // Null outside a session.
  std::shared_ptr<Session> session;
  // The queue's deadline counts from here: in a session, from when the job before it ended.
  Clock::time_point eligible_at;

  std::string_view profile() const { return profile_or_default(request.profile); }
};

}  // namespace sandboxd
