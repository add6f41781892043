#pragma once

#include <linux/filter.h>

#include <vector>

#include "base/result.h"

namespace sandboxd {

// A filter made from the syscall table, compiled once so that loading it is a single call.
class SeccompFilter {
 public:
  // The whole allow list, which kills by default. Workers inherit it from the template.
  static Result<SeccompFilter> for_template();

  // Added on top of the inherited filter, it kills the rows that are for the template alone. The kernel
  // applies the stricter verdict of the two, and loads this short program faster than a whole list.
  static Result<SeccompFilter> for_worker();

  // Needs no_new_privs. There is no way back.
  Result<> load() const;

 private:
  explicit SeccompFilter(std::vector<sock_filter> program) : program_(std::move(program)) {}

  std::vector<sock_filter> program_;
};

}  // namespace sandboxd
