#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace sandboxd {

// MADV_COLLAPSE, from Linux 6.1, which older headers lack.
constexpr int kCollapseAdvice = 25;

enum class SyscallUse : std::uint8_t {
  Everyone,
  // What it takes to fork workers and confine them. It kills a worker.
  TemplateOnly,
  // Fails with `error` and does nothing, because V8, ICU or libc may try it and can do without.
  Refused,
};

// Holds where (argument & mask) == value.
struct ArgumentCheck {
  unsigned index;
  std::uint64_t mask;
  std::uint64_t value;
};

struct SyscallRule {
  // Skipped on an architecture that lacks it.
  const char* name;
  SyscallUse use;
  std::string_view reason;
  std::optional<ArgumentCheck> only_if;
  int error = 0;
  std::array<std::optional<ArgumentCheck>, 2> and_if{};
};

// The one allow list of templates and workers. Whatever no row matches kills the process.
std::span<const SyscallRule> syscall_rules();

// Likewise for the egress broker.
std::span<const SyscallRule> broker_syscall_rules();

}  // namespace sandboxd
