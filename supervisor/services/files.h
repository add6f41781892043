#pragma once

#include "supervisor/services/service.h"

namespace sandboxd {

class Workspace;
struct WriteBudget;

// A script's way to its workspace. A call that is cancelled is not carried out unless it has begun.
class FileService final : public Service {
 public:
  FileService(std::shared_ptr<Workspace> workspace, const Limits& limits);

  Rules rules() const override;
  Result<Started> start(ServiceCall call, Responder respond) override;

 private:
  std::shared_ptr<Workspace> workspace_;
  // Only the disk thread that has the open call touches it, and that may outlast the job.
  std::shared_ptr<WriteBudget> budget_;
};

}  // namespace sandboxd
