#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <vector>

#include "supervisor/model/outcome.h"

namespace sandboxd {

class Workspace;

// Moves a request's `files` into a job's workspace, and its `collect` out. One transfer runs at a time. It
// calls back later, on the loop, unless it has been cancelled or this is gone.
class FileTransfer {
 public:
  // For `collect`, the JSON of the outcome's `files`.
  using Moved = std::expected<SharedText, Error>;
  using Done = std::function<void(Moved)>;

  // `workspace` outlives this.
  explicit FileTransfer(Workspace& workspace) : workspace_(workspace) {}

  void write(SharedText files, Done done);
  void collect(std::vector<std::string> paths, std::int64_t room, Done done);
  void cancel() { done_.reset(); }

 private:
  Workspace& workspace_;
  std::shared_ptr<Done> done_;
};

}  // namespace sandboxd
