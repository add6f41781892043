#include "policy/cgroup/tree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/os/files.h"
#include "base/os/random.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

constexpr std::string_view kPrefix = "sandboxd-";
constexpr std::size_t kIdBytes = 6;
constexpr std::array<std::string_view, 3> kControllers{"memory", "pids", "cpu"};
constexpr std::string_view kEnable = "+memory +pids +cpu";
constexpr std::string_view kDisable = "-memory -pids -cpu";

Result<Descriptor> lock_folder(const std::string& folder) {
  auto lock = open_file(folder, O_RDONLY | O_DIRECTORY);
  RETURN_IF_FAILED(lock);
  if (::flock(lock->get(), LOCK_EX | LOCK_NB) != 0 || ::access(folder.c_str(), F_OK) != 0) {
    return system_failure("cannot lock", folder);
  }
  return lock;
}

// The kernel refuses to remove a cgroup that holds a process, so this harms nothing that lives.
void remove_with_children(const std::string& folder) {
  for (const std::string& name : list_folder(folder).value_or(std::vector<std::string>())) {
    ::rmdir(text("{}/{}", folder, name).c_str());
  }
  ::rmdir(folder.c_str());
}

bool is_tree_name(std::string_view name) {
  return name.starts_with(kPrefix) && name.size() == kPrefix.size() + 2 * kIdBytes &&
         name.find_first_not_of("0123456789abcdef", kPrefix.size()) == std::string_view::npos;
}

void remove_abandoned_trees(const std::string& parent) {
  for (const std::string& name : list_folder(parent).value_or(std::vector<std::string>())) {
    if (!is_tree_name(name)) continue;
    const std::string folder = text("{}/{}", parent, name);
    if (const auto lock = lock_folder(folder)) remove_with_children(folder);
  }
}

// The root of a v2 hierarchy may hold processes and hand controllers down too.
bool is_hierarchy_root(const std::string& folder) {
  return ::access((folder + "/cgroup.type").c_str(), F_OK) != 0;
}

}  // namespace

Result<std::unique_ptr<CgroupTree>> CgroupTree::create(const CgroupLayout& layout, std::int64_t cpu_percent) {
  auto tree = std::make_unique<CgroupTree>();
  RETURN_IF_FAILED(tree->set_up(layout, cpu_percent));
  return tree;
}

CgroupTree::~CgroupTree() {
  free_.clear();
  if (root_.memory.empty()) return;
  if (moved_to_leaf_) restore_own_cgroup();
  for (const std::string& folder : root_.distinct()) remove_with_children(folder);
}

Result<> CgroupTree::set_up(const CgroupLayout& layout, std::int64_t cpu_percent) {
  if (!layout.memory || !layout.pids || !layout.cpu)
    return failure("the memory, pids and cpu controllers are not all mounted");
  version_ = layout.memory->version;
  if (layout.pids->version != version_ || layout.cpu->version != version_) {
    return failure("the memory, pids and cpu controllers are split between cgroup v1 and v2");
  }
  own_ = {layout.memory->folder, layout.pids->folder, layout.cpu->folder};
  // v1 refuses a quota above that of a cgroup further up.
  const double cores =
      std::min(static_cast<double>(cpu_percent) / 100, cpu_quota_in_cores(layout).value_or(1));
  cpu_quota_us_ = std::max<std::int64_t>(static_cast<std::int64_t>(cores * CgroupSlot::kCpuPeriodUs), 1000);

  for (const std::string& folder : own_.distinct()) remove_abandoned_trees(folder);
  if (version_ == CgroupVersion::V2) RETURN_IF_FAILED(check_delegation());
  // Another daemon that starts now may take a folder for abandoned before it is locked.
  Result<> claimed = claim_folders();
  for (int attempt = 1; !claimed && attempt < 4; ++attempt) claimed = claim_folders();
  RETURN_IF_FAILED(claimed);
  if (version_ == CgroupVersion::V2) RETURN_IF_FAILED(enable_controllers());
  return acquire().transform([this](auto&& slot) { release(std::forward<decltype(slot)>(slot)); });
}

Result<> CgroupTree::claim_folders() {
  if (!root_.memory.empty()) std::ranges::for_each(root_.distinct(), remove_with_children);
  locks_.clear();
  root_ = own_.child(std::string(kPrefix) + random_hex(kIdBytes));
  for (const std::string& folder : root_.distinct()) {
    if (::mkdir(folder.c_str(), 0755) != 0)
      return system_failure("cannot create a cgroup in", parent_folder(folder));
    auto lock = lock_folder(folder);
    RETURN_IF_FAILED(lock);
    locks_.push_back(std::move(*lock));
  }
  return {};
}

Result<> CgroupTree::check_delegation() const {
  const std::string& own = own_.memory;
  const auto offered = read_file(own + "/cgroup.controllers");
  RETURN_IF_FAILED(offered);
  for (const std::string_view controller : kControllers) {
    if (!std::ranges::contains(split(*offered, " \n"), controller)) {
      return failure("the {} controller is not delegated to {}", controller, own);
    }
  }
  const auto members = read_file(own + "/cgroup.procs");
  RETURN_IF_FAILED(members);
  if (!is_hierarchy_root(own) && trim(*members) != std::to_string(::getpid())) {
    return failure("other processes share the cgroup {}, and cgroup v2 needs one that is the daemon's alone",
                   own);
  }
  return {};
}

// On v2 a cgroup that hands controllers down may hold no process, so the daemon first moves to a leaf.
Result<> CgroupTree::enable_controllers() {
  if (!is_hierarchy_root(own_.memory)) {
    const std::string leaf = root_.memory + "/supervisor";
    if (::mkdir(leaf.c_str(), 0755) != 0) return system_failure("cannot create", leaf);
    RETURN_IF_FAILED(write_control_file(leaf + "/cgroup.procs", "0"));
    moved_to_leaf_ = true;
  }
  RETURN_IF_FAILED(write_control_file(own_.memory + "/cgroup.subtree_control", kEnable));
  return write_control_file(root_.memory + "/cgroup.subtree_control", kEnable);
}

void CgroupTree::restore_own_cgroup() {
  // If a step fails, the folder stays for the next start or the service manager to remove.
  std::ignore = write_control_file(root_.memory + "/cgroup.subtree_control", kDisable);
  std::ignore = write_control_file(own_.memory + "/cgroup.subtree_control", kDisable);
  std::ignore = write_control_file(own_.memory + "/cgroup.procs", "0");
}

Result<std::unique_ptr<CgroupSlot>> CgroupTree::acquire() {
  if (free_.empty())
    return CgroupSlot::create(version_, root_.child(text("worker-{}", slots_made_++)), cpu_quota_us_);
  auto slot = std::move(free_.back());
  free_.pop_back();
  fewest_free_ = std::min(fewest_free_, free_.size());
  return slot;
}

void CgroupTree::release(std::unique_ptr<CgroupSlot> slot) {
  // When thousands of waiting jobs end together, their slots' files would use up the daemon's descriptors.
  constexpr std::size_t kMostOpen = 128;
  if (free_.size() >= kMostOpen) free_[free_.size() - kMostOpen]->close_files();
  free_.push_back(std::move(slot));
}

bool CgroupTree::remove_spare_slots() {
  // Removing one takes a host-wide lock, so a large burst is cleared over several calls.
  constexpr std::size_t kMostAtOnce = 16;
  free_.erase(free_.begin(),
              free_.begin() + static_cast<std::ptrdiff_t>(std::min(fewest_free_, kMostAtOnce)));
  fewest_free_ = free_.size();
  return !free_.empty();
}

}  // namespace sandboxd
