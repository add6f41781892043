#pragma once

#include <deque>
#include <map>
#include <memory>

#include "supervisor/api/call.h"
#include "supervisor/workspace/workspaces.h"

namespace sandboxd {

// Passes each connection's `file.*` requests to their workspaces in the order they came, and bounds the
// memory that they hold.
class FileRequests {
 public:
  struct Request {
    Call call;
    std::shared_ptr<Workspace> workspace;
    // Of the request's text, which it keeps until it has run.
    std::int64_t bytes = 0;
    // A connection has one of these at work at a time, and none while its output lies unread.
    bool has_large_answer = false;
    Workspace::Work work;
    std::function<void(FileResult<std::string>)> answer;
  };

  explicit FileRequests(const Config& config) : config_(config) {}

  // From inside the method's handler.
  void submit(Request request);

 private:
  struct Line {
    std::deque<Request> waiting;
    bool is_held_up = false;
  };
  using Sender = std::weak_ptr<Peer>;

  void advance(const Sender& sender);
  void release(const Sender& sender);
  void start(const Sender& sender, Request request);
  void refund(const std::string& user, std::int64_t bytes);

  const Config& config_;
  std::map<Sender, Line, std::owner_less<>> lines_;
  // By caller.
  std::map<std::string, std::int64_t> held_bytes_;
};

}  // namespace sandboxd
