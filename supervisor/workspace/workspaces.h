#pragma once

#include <map>
#include <memory>
#include <string>

#include "policy/config/config.h"
#include "supervisor/log/logger.h"
#include "supervisor/model/caller.h"
#include "supervisor/model/outcome.h"
#include "supervisor/workspace/disk/folder.h"
#include "supervisor/workspace/disk/temporary_store.h"
#include "supervisor/workspace/disk_threads.h"

namespace sandboxd {

// The way to the files of one session, or of one job outside any. A temporary workspace is removed once this
// is destroyed.
class Workspace {
 public:
  // Runs on a disk thread, and must touch nothing of the loop's.
  using Work = std::function<FileResult<std::string>(Folder&)>;
  // Runs on the loop, and never from inside run().
  using Done = std::function<void(FileResult<std::string>, const DiskCost&)>;

  virtual ~Workspace() = default;

  // After all that was asked of the same folder before, by any session.
  virtual void run(Work work, Done done) = 0;

  // It is temporary, and nothing has been asked of it.
  virtual bool is_unused() const { return false; }
};

// Gives sessions and jobs their workspaces. The work on each is charged to the tenant that it was made for.
class Workspaces {
 public:
  // Temporary workspaces lie beneath `base`. Those that dead daemons left there are removed.
  Workspaces(EventLoop& loop, const Config& config, Logger& log, const std::string& base);
  // Finishes the work in hand, and removes every temporary workspace.
  ~Workspaces();

  // Touches no disk: its folder is made on first use.
  std::shared_ptr<Workspace> make_temporary(const Caller& caller, const std::string& tenant);

  // Calls back once the folder is known to be usable. Each later operation follows the configuration anew.
  using Opened = std::expected<std::shared_ptr<Workspace>, Error>;
  void open_persistent(const std::string& name, const Caller& user, const std::string& tenant,
                       std::function<void(Opened)> done);

 private:
  class Temporary;
  class Persistent;

  // What the sessions that use one folder share.
  struct Site {
    std::shared_ptr<DiskThreads::Lane> lane;
    // Only tasks on the lane touch it.
    Ledger ledger;
  };

  std::shared_ptr<Site> persistent_site(const std::string& path);
  // With the weights that are now in force.
  DiskUser disk_user(const std::string& caller, const std::string& tenant) const;
  void run(const std::shared_ptr<Site>& site, DiskUser user,
           std::function<FileResult<Descriptor>()> open_root, FolderRules rules, Workspace::Work work,
           Workspace::Done done);
  void remove_orphans(DiskTurn& turn);
  void report_leftovers(const FileError& error);

  EventLoop& loop_;
  const Config& config_;
  Logger& log_;
  TemporaryStore store_;
  // By path.
  std::map<std::string, std::shared_ptr<Site>> persistent_sites_;
  DiskThreads threads_;
};

}  // namespace sandboxd
