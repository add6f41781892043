#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "policy/cgroup/layout.h"

// What the kernel says of a process, and what this host allows. None of it asks the daemon.
namespace sandboxd::test {

std::string proc_path(pid_t pid, std::string_view name);
std::string proc_file(pid_t pid, std::string_view name);

// The words after `name` in a file such as `status` or `limits`, with one space between them.
std::string proc_field(pid_t pid, std::string_view file, std::string_view name);

// Checks nothing of a sanitized program, which holds on to what it has freed.
void check_peak_memory_below(pid_t pid, std::int64_t bytes);

std::int64_t cpu_time_ms(pid_t pid);

// A zombie has ended, but is not gone.
bool has_ended(pid_t pid);
bool is_gone(pid_t pid);

CgroupLayout cgroups_of(pid_t pid);
std::string memory_cap_file(CgroupVersion version, const std::string& folder);

// Whether a daemon that this test starts can have the layer.
bool host_offers_cgroups();
bool host_offers_namespaces();

constexpr const char* kNoCgroups = "this user has no cgroup that a daemon could take for its own";
constexpr const char* kNoNamespaces = "`unshare` cannot make namespaces for an ordinary user";

}  // namespace sandboxd::test
