#pragma once

#include "supervisor/services/service.h"

namespace sandboxd {

class Workspace;

// A script's way to its workspace. A call that is cancelled is not carried out unless it has begun.
class FileService final : public Service {
 public:
  // `workspace` is null for a job that has none.
  explicit FileService(std::shared_ptr<Workspace> workspace) : workspace_(std::move(workspace)) {}

  Rules rules() const override;
  Result<Started> start(ServiceCall call, Responder respond) override;

 private:
  std::shared_ptr<Workspace> workspace_;
};

}  // namespace sandboxd
