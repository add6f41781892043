#include "supervisor/workspace/workspaces.h"

#include <fcntl.h>

#include "base/os/random.h"

namespace sandboxd {
namespace {

// By its path each time, since another program may have replaced the folder.
FileResult<Descriptor> open_persistent_root(const std::string& name, const std::string& path) {
  // The dot asks for permission to enter it, beside that to list it.
  Descriptor root(::open((path + "/.").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (root) return root;
  const FileError error = file_failure().error();
  // Not ENOENT, which would pass for a missing file.
  return std::unexpected(FileError{
      EIO, error.code,
      text("The folder of the workspace \"{}\", {}, cannot be read: {}", name, path, error.reason())});
}

FileResult<PersistentWorkspace> look_up(const Config& config, const std::string& name, const Caller& user) {
  const auto found = config.workspaces.find(name);
  if (found == config.workspaces.end())
    return std::unexpected(
        FileError{EACCES, ErrorCode::NotFound, text("There is no workspace \"{}\".", name)});
  if (!found->second.callers.contains(user.name)) {
    return file_failure(EACCES, text("The workspace \"{0}\" is not for {1}: see workspaces.{0}.users.", name,
                                     user.describe()));
  }
  return found->second;
}

Checkpoint checkpoint_of(DiskTurn& turn) {
  return [&turn](std::int64_t held_bytes) { turn.yield(held_bytes); };
}

}  // namespace

class Workspaces::Temporary final : public Workspace {
 public:
  Temporary(Workspaces& owner, DiskUser user) : owner_(owner), user_(std::move(user)) {}

  // It may outlive its owner, and the lane then drops the task.
  ~Temporary() override {
    if (!site_) return;
    site_->lane->post(user_, [&owner = owner_, name = name_](DiskTurn& turn) {
      if (const auto removed = owner.store_.remove(name, checkpoint_of(turn)); !removed)
        owner.loop_.post([&owner, error = removed.error()] { owner.report_leftovers(error); });
    });
  }

  void run(Work work, Done done) override {
    if (!site_) {
      site_ = std::make_shared<Site>(owner_.threads_.make_lane());
      // Not the session's id, which is a secret.
      name_ = random_hex(16);
    }
    const auto open_root = [&store = owner_.store_, name = name_] { return store.open(name); };
    user_ = owner_.disk_user(user_.caller, user_.tenant);
    owner_.run(site_, user_, open_root, {.quota = owner_.config_.workspace}, std::move(work),
               std::move(done));
  }

  bool is_unused() const override { return !site_; }

 private:
  Workspaces& owner_;
  DiskUser user_;
  std::shared_ptr<Site> site_;
  std::string name_;
};

class Workspaces::Persistent final : public Workspace {
 public:
  Persistent(Workspaces& owner, std::string name, Caller user, std::string tenant)
      : owner_(owner), name_(std::move(name)), user_(std::move(user)), tenant_(std::move(tenant)) {}

  void run(Work work, Done done) override {
    const auto settings = look_up(owner_.config_, name_, user_);
    if (!settings)
      return owner_.loop_.post(
          [done = std::move(done), error = settings.error()] { done(std::unexpected(error), {}); });
    const auto open_root = [name = name_, path = settings->path] { return open_persistent_root(name, path); };
    owner_.run(owner_.persistent_site(settings->path), owner_.disk_user(user_.name, tenant_), open_root,
               {settings->quota, settings->is_writable, name_}, std::move(work), std::move(done));
  }

 private:
  Workspaces& owner_;
  const std::string name_;
  const Caller user_;
  const std::string tenant_;
};

Workspaces::Workspaces(EventLoop& loop, const Config& config, Logger& log, const std::string& base)
    : loop_(loop), config_(config), log_(log), store_(base) {
  if (store_.may_hold_orphans())
    threads_.make_lane()->post({}, [this](DiskTurn& turn) { remove_orphans(turn); });
}

Workspaces::~Workspaces() {
  threads_.stop();
  if (const auto closed = store_.close(); !closed) report_leftovers(closed.error());
}

std::shared_ptr<Workspace> Workspaces::make_temporary(const Caller& caller, const std::string& tenant) {
  return std::make_shared<Temporary>(*this, DiskUser{caller.name, tenant});
}

void Workspaces::open_persistent(const std::string& name, const Caller& user, const std::string& tenant,
                                 std::function<void(Opened)> done) {
  const auto workspace = std::make_shared<Persistent>(*this, name, user, tenant);
  const auto probe = [](Folder& folder) {
    folder.distrust_ledger();
    // A host without openat2 shows here.
    return find_beneath(folder.root(), ".", LastLink::Keep).transform([](const Found&) {
      return std::string();
    });
  };
  workspace->run(probe,
                 [workspace, done = std::move(done)](const FileResult<std::string>& probed, const DiskCost&) {
                   if (probed) return done(workspace);
                   done(std::unexpected(Error{probed.error().code, probed.error().reason()}));
                 });
}

std::shared_ptr<Workspaces::Site> Workspaces::persistent_site(const std::string& path) {
  std::shared_ptr<Site>& site = persistent_sites_[path];
  if (!site) site = std::make_shared<Site>(threads_.make_lane());
  return site;
}

DiskUser Workspaces::disk_user(const std::string& caller, const std::string& tenant) const {
  return {caller, tenant, config_.fairness.for_user(caller), config_.fairness.for_tenant(tenant)};
}

void Workspaces::run(const std::shared_ptr<Site>& site, DiskUser user,
                     std::function<FileResult<Descriptor>()> open_root, FolderRules rules,
                     Workspace::Work work, Workspace::Done done) {
  site->lane->post(std::move(user), [this, site, open_root = std::move(open_root), rules = std::move(rules),
                                     work = std::move(work), done = std::move(done)](DiskTurn& turn) mutable {
    auto result = open_root().and_then([&](Descriptor root) {
      Folder folder(std::move(root), std::move(rules), site->ledger, checkpoint_of(turn));
      return work(folder);
    });
    work = nullptr;
    loop_.post(
        [this, result = std::move(result), done = std::move(done), cost = turn.cost_so_far()]() mutable {
          if (!result && result.error().code == ErrorCode::Internal)
            log_.error("a file operation failed", {{"reason", result.error().reason()}});
          done(std::move(result), cost);
        });
  });
}

void Workspaces::remove_orphans(DiskTurn& turn) {
  loop_.post([this, removed = store_.remove_orphans(checkpoint_of(turn))] {
    if (!removed) return report_leftovers(removed.error());
    if (*removed > 0) log_.info("removed the workspaces that dead daemons left", {{"daemons", *removed}});
  });
}

void Workspaces::report_leftovers(const FileError& error) {
  log_.error("temporary workspaces could not be removed", {{"reason", error.reason()}});
}

}  // namespace sandboxd
