#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"

namespace sandboxd {

// A filter made from the syscall table, compiled once so that loading it is a single call. A forbidden
// call is never made, and raises a SIGSYS that can be neither blocked nor ignored.
class SeccompFilter {
 public:
  // The whole allow list, which kills by default. Workers inherit it from the template.
  static Result<SeccompFilter> for_template();

  // The egress broker's own list.
  static Result<SeccompFilter> for_broker();

  // Added on top of the inherited filter, it kills the rows that are for the template alone. The kernel
  // applies the stricter verdict of the two, and loads this short program faster than a whole list.
  static Result<SeccompFilter> for_worker();

  // In place of that, where a handler could survive one SIGSYS after another: the kernel itself kills, and so
  // the call is not reported.
  static Result<SeccompFilter> for_worker_that_catches_sigsys();

  // Turns each of the syscalls `numbers` into a SIGSYS whose si_errno is `tag`, unless it returns to
  // `exempt`. It lets nothing through that another filter refuses.
  static SeccompFilter trapping(std::span<const int> numbers, const void* exempt, std::uint16_t tag);

  // Needs no_new_privs. There is no way back.
  Result<> load() const;

 private:
  explicit SeccompFilter(std::vector<sock_filter> program) : program_(std::move(program)) {}

  std::vector<sock_filter> program_;
};

// Has `report` called, in a signal handler, before a forbidden call ends the process. The kernel tells a
// parent only the signal. The handler works once, and a worker's filter forbids setting another.
void report_forbidden_call(void (*report)(int number));

// The number itself, for one that is unknown.
std::string syscall_name(int number);

}  // namespace sandboxd
