#include "policy/cgroup/slot.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

// The number that follows the word `name`, or the first word if there is no name.
std::int64_t read_counter(const Descriptor& file, std::string_view name) {
  std::array<char, 512> content;
  const ssize_t length = ::pread(file.get(), content.data(), content.size(), 0);
  const auto words = split({content.data(), static_cast<std::size_t>(std::max<ssize_t>(length, 0))}, " \n");
  const auto at = name.empty() ? 0 : std::ranges::find(words, name) - words.begin() + 1;
  return at < std::ssize(words) ? parse_integer(words[at]).value_or(0) : 0;
}

// A kernel built without swap has no such file, and nothing to turn off.
Result<> turn_swap_off(const std::string& file) {
  return ::access(file.c_str(), F_OK) == 0 ? write_control_file(file, "0") : Result<>();
}

Result<> open_into(Descriptor& descriptor, const std::string& file, int flags) {
  return open_file(file, flags).transform([&](Descriptor&& opened) { descriptor = std::move(opened); });
}

}  // namespace

std::vector<std::string> CgroupFolders::distinct() const {
  std::vector<std::string> folders;
  for (const std::string* folder : {&memory, &pids, &cpu}) {
    if (!std::ranges::contains(folders, *folder)) folders.push_back(*folder);
  }
  return folders;
}

CgroupFolders CgroupFolders::child(const std::string& name) const {
  return {memory + '/' + name, pids + '/' + name, cpu + '/' + name};
}

Result<std::unique_ptr<CgroupSlot>> CgroupSlot::create(CgroupVersion version, const CgroupFolders& folders,
                                                       std::int64_t cpu_quota_us) {
  auto slot = std::make_unique<CgroupSlot>(version, folders);
  RETURN_IF_FAILED(slot->set_up(cpu_quota_us));
  return slot;
}

CgroupSlot::~CgroupSlot() {
  // A worker that was being forked as the daemon stopped is unknown to it, and takes a moment to exit.
  int milliseconds_left = 500;
  for (const std::string& folder : folders_.distinct()) {
    for (; ::rmdir(folder.c_str()) != 0 && errno == EBUSY && milliseconds_left > 0; --milliseconds_left)
      ::usleep(1000);
  }
}

Result<> CgroupSlot::set_up(std::int64_t cpu_quota_us) {
  const bool legacy = version_ == CgroupVersion::V1;
  for (const std::string& folder : folders_.distinct()) {
    if (::mkdir(folder.c_str(), 0755) != 0) return system_failure("cannot create", folder);
  }
  RETURN_IF_FAILED(write_control_file(folders_.pids + "/pids.max", "1"));
  RETURN_IF_FAILED(turn_swap_off(folders_.memory + (legacy ? "/memory.swappiness" : "/memory.swap.max")));
  if (!legacy) {
    RETURN_IF_FAILED(
        write_control_file(folders_.cpu + "/cpu.max", text("{} {}", cpu_quota_us, kCpuPeriodUs)));
    return open_files();
  }
  RETURN_IF_FAILED(write_control_file(folders_.cpu + "/cpu.cfs_period_us", std::to_string(kCpuPeriodUs)));
  RETURN_IF_FAILED(write_control_file(folders_.cpu + "/cpu.cfs_quota_us", std::to_string(cpu_quota_us)));
  // Inherited from the parent, where it may be set: the worker would then hang at its cap.
  RETURN_IF_FAILED(write_control_file(folders_.memory + "/memory.oom_control", "0"));
  return open_files();
}

Result<> CgroupSlot::open_files() {
  if (oom_counters_) return {};
  const bool legacy = version_ == CgroupVersion::V1;
  procs_files_.clear();
  for (const std::string& folder : folders_.distinct()) {
    // `tasks` moves one thread, and so avoids the host-wide lock that `cgroup.procs` takes.
    RETURN_IF_FAILED(
        open_into(procs_files_.emplace_back(), folder + (legacy ? "/tasks" : "/cgroup.procs"), O_WRONLY));
  }
  if (legacy) RETURN_IF_FAILED(open_into(cap_hit_counter_, folders_.memory + "/memory.failcnt", O_RDONLY));
  return open_into(oom_counters_, folders_.memory + (legacy ? "/memory.oom_control" : "/memory.events"),
                   O_RDONLY);
}

void CgroupSlot::close_files() {
  procs_files_.clear();
  oom_counters_.reset();
  cap_hit_counter_.reset();
}

Result<std::vector<int>> CgroupSlot::procs_files() {
  RETURN_IF_FAILED(open_files());
  std::vector<int> numbers(procs_files_.size());
  std::ranges::transform(procs_files_, numbers.begin(), &Descriptor::get);
  return numbers;
}

std::optional<std::int64_t> CgroupSlot::used_bytes() const {
  const char* file = version_ == CgroupVersion::V1 ? "/memory.usage_in_bytes" : "/memory.current";
  return parse_integer(trim(read_file(folders_.memory + file).value_or("")));
}

Result<> CgroupSlot::cap_memory(std::int64_t bytes) {
  if (bytes == memory_cap_) return {};
  const char* file = version_ == CgroupVersion::V1 ? "/memory.limit_in_bytes" : "/memory.max";
  RETURN_IF_FAILED(write_control_file(folders_.memory + file, std::to_string(bytes)));
  memory_cap_ = bytes;
  return {};
}

OomEvidence CgroupSlot::take_oom_evidence() {
  const auto has_risen = [](std::int64_t& seen, std::int64_t now) { return now > std::exchange(seen, now); };
  if (!open_files() || !has_risen(oom_kills_, read_counter(oom_counters_, "oom_kill"))) return {};
  // A worker has nothing to reclaim, so its cap is not hit without a kill, and this baseline stays true.
  const std::int64_t cap_hits =
      cap_hit_counter_ ? read_counter(cap_hit_counter_, "") : read_counter(oom_counters_, "oom");
  // Whoever looks into an OOM kill may have changed the cap by hand.
  memory_cap_ = 0;
  return {.killed = true, .own_cap_hit = has_risen(cap_hits_, cap_hits)};
}

}  // namespace sandboxd
