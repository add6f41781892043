#pragma once

#include <memory>
#include <optional>

#include "supervisor/pool/worker.h"

namespace sandboxd {

class Workspace;

// Answers one job's FileCall frames, of which the worker may have one open.
class FileCalls {
 public:
  // `workspace` is null for a job outside a session.
  FileCalls(Worker& worker, std::shared_ptr<Workspace> workspace)
      : worker_(worker), workspace_(std::move(workspace)) {}
  FileCalls(const FileCalls&) = delete;

  // As WorkerHolder::permit.
  std::optional<std::int64_t> permit() const;

  // False if the frame is malformed.
  [[nodiscard]] bool start(Frame frame);

  // For a job that has ended. Its open call is never answered, and is not carried out unless it has begun.
  void close();

 private:
  Worker& worker_;
  std::shared_ptr<Workspace> workspace_;
  // Set while a call is open. The work on it holds a weak pointer.
  std::shared_ptr<void> open_call_;
};

}  // namespace sandboxd
