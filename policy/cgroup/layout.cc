#include "policy/cgroup/layout.h"

#include <algorithm>
#include <charconv>
#include <functional>

#include "base/os/files.h"
#include "base/strings.h"

namespace sandboxd {
namespace {

bool lists(std::string_view list, std::string_view name) {
  return std::ranges::contains(split(list, ","), name);
}

// mountinfo writes spaces and a few other bytes as \ooo.
std::string unescape_path(std::string_view escaped) {
  std::string path;
  for (std::size_t at = 0; at < escaped.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(escaped[at]);
    if (byte == '\\' && at + 3 < escaped.size()) {
      std::from_chars(escaped.begin() + at + 1, escaped.begin() + at + 4, byte, 8);
      at += 3;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

// An empty controller asks for the v2 hierarchy.
std::optional<std::string_view> membership(std::string_view memberships, std::string_view controller) {
  for (const std::string_view line : split(memberships, "\n")) {
    const auto first = line.find(':');
    const auto second = line.find(':', first + 1);
    if (second == std::string_view::npos) continue;
    const std::string_view controllers = line.substr(first + 1, second - first - 1);
    if (controller.empty() ? controllers.empty() : lists(controllers, controller))
      return line.substr(second + 1);
  }
  return std::nullopt;
}

std::optional<CgroupPlace> locate(std::string_view memberships, std::string_view mounts,
                                  std::string_view controller) {
  const auto legacy_path = membership(memberships, controller);
  const auto path = legacy_path ? legacy_path : membership(memberships, "");
  if (!path || path->starts_with("/..")) return std::nullopt;
  std::optional<CgroupPlace> place;
  for (const std::string_view line : split(mounts, "\n")) {
    const auto fields = split(line, " ");
    const auto dash = std::ranges::find(fields, "-");
    if (fields.end() - dash < 4 || dash - fields.begin() < 5) continue;
    if (legacy_path ? dash[1] != "cgroup" || !lists(dash[3], controller) : dash[1] != "cgroup2") continue;
    // A container is often shown only its own part of the hierarchy.
    const std::string shown = fields[3] == "/" ? "" : unescape_path(fields[3]);
    if (*path != shown && !path->starts_with(shown + '/')) continue;
    const std::string_view below = path->substr(shown.size());
    const std::string mount_point = unescape_path(fields[4]);
    // A later mount covers an earlier one.
    place = {legacy_path ? CgroupVersion::V1 : CgroupVersion::V2, mount_point,
             mount_point + std::string(below == "/" ? "" : below)};
  }
  return place;
}

// The cgroup's folder and those above it, innermost first.
std::vector<std::string> lineage(const std::optional<CgroupPlace>& place) {
  if (!place) return {};
  std::vector<std::string> folders{place->folder};
  while (folders.back().size() > place->mount_point.size()) folders.push_back(parent_folder(folders.back()));
  return folders;
}

std::optional<double> tightest(const std::optional<CgroupPlace>& place,
                               const std::function<std::optional<double>(const std::string&)>& limit_in) {
  std::optional<double> least;
  for (const std::string& folder : lineage(place)) {
    if (const auto limit = limit_in(folder); limit && *limit > 0)
      least = std::min(*limit, least.value_or(*limit));
  }
  return least;
}

std::optional<double> number_in(const std::string& file, std::size_t position = 0) {
  const std::string content = read_file(file).value_or("");
  const auto words = split(content, " \n");
  if (position >= words.size()) return std::nullopt;
  return parse_integer(words[position]);
}

}  // namespace

CgroupLayout parse_cgroup_layout(std::string_view memberships, std::string_view mounts) {
  return {.memory = locate(memberships, mounts, "memory"),
          .pids = locate(memberships, mounts, "pids"),
          .cpu = locate(memberships, mounts, "cpu")};
}

CgroupLayout own_cgroup_layout() {
  return parse_cgroup_layout(read_file("/proc/self/cgroup").value_or(""),
                             read_file("/proc/self/mountinfo").value_or(""));
}

std::optional<double> cpu_quota_in_cores(const CgroupLayout& layout) {
  return tightest(layout.cpu, [&](const std::string& folder) -> std::optional<double> {
    const bool legacy = layout.cpu->version == CgroupVersion::V1;
    const auto quota = number_in(folder + (legacy ? "/cpu.cfs_quota_us" : "/cpu.max"));
    const auto period = legacy ? number_in(folder + "/cpu.cfs_period_us") : number_in(folder + "/cpu.max", 1);
    if (!quota || !period) return std::nullopt;
    return *quota / *period;
  });
}

std::optional<std::int64_t> memory_limit_bytes(const CgroupLayout& layout) {
  // v1 writes "no limit" as nearly 2^63.
  constexpr double kNoLimit = 0x1p62;
  const auto limit = tightest(layout.memory, [&](const std::string& folder) {
    return number_in(
        folder + (layout.memory->version == CgroupVersion::V1 ? "/memory.limit_in_bytes" : "/memory.max"));
  });
  if (!limit || *limit > kNoLimit) return std::nullopt;
  return static_cast<std::int64_t>(*limit);
}

std::optional<std::string> oom_group_folder(const CgroupLayout& layout) {
  std::optional<std::string> outermost;
  for (const std::string& folder : lineage(layout.memory)) {
    if (number_in(folder + "/memory.oom.group") == 1) outermost = folder;
  }
  return outermost;
}

}  // namespace sandboxd
