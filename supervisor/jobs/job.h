#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "ipc/json/scanner.h"
#include "policy/config/config.h"
#include "policy/limits.h"
#include "supervisor/io/event_loop.h"
#include "supervisor/io/shared_text.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// JSON from a client: checked, and never rebuilt. Empty where none was sent.
struct JsonText {
  SharedText text;
  JsonFacts facts;
};

// Who is calling, as the kernel vouches for it.
struct Principal {
  uid_t uid = 0;
  bool is_administrator = false;

  bool may_see(const Principal& owner) const { return is_administrator || uid == owner.uid; }
  // Nothing for HTTP callers.
  std::optional<uid_t> real_uid() const { return uid == kHttpUid ? std::nullopt : std::optional(uid); }
};

// The params of `execute`.
struct JobRequest {
  // A JSON string.
  SharedText code;
  JsonText data;
  JsonText globals;
  RequestedLimits limits;
  // For the worker: see JobPart.
  std::string options;
  std::vector<std::string> tools;
  bool stream = false;
  std::string tenant;
  std::string profile;
  std::optional<std::string> session;
  bool names_tenant = false;

  std::optional<std::string> named_tenant() const {
    return names_tenant ? std::optional(tenant) : std::nullopt;
  }

  std::int64_t bytes() const {
    return static_cast<std::int64_t>(code.size() + data.text.size() + globals.text.size() + options.size());
  }
};

// Where a job's outcome goes. The job keeps it alive, and calls nothing after on_outcome.
class JobClient {
 public:
  virtual ~JobClient() = default;

  virtual void on_outcome(const Outcome& outcome) = 0;

  // Whether its earlier output lies unread. Its jobs are then held back, which bounds what piles up for it.
  virtual bool is_congested() const { return false; }

  // With `stream`: a log entry, as a JSON object.
  virtual void on_event(std::string_view /*entry*/) {}

  // False if the client can no longer answer.
  virtual bool on_tool_call(std::uint32_t /*call*/, std::string_view /*name*/,
                            const SharedText& /*arguments*/) {
    return false;
  }
  virtual void on_tool_cancel(std::uint32_t /*call*/) {}
};

class Execution;
class Session;

struct Job {
  std::string id;
  Principal owner;
  JobRequest request;
  Limits limits;
  std::unique_ptr<JobClient> client;
  Clock::time_point accepted_at;
  // Null while it is queued.
  std::shared_ptr<Execution> execution;
  // How many workers died before they had read it.
  int false_starts = 0;
  // Null outside a session.
  std::shared_ptr<Session> session;
  // The queue's deadline counts from here: in a session, from when the job before it ended.
  Clock::time_point eligible_at;

  std::string_view profile() const { return profile_or_default(request.profile); }
};

}  // namespace sandboxd
