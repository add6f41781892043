#include "policy/confinement/speculation.h"

#include <sys/prctl.h>

namespace sandboxd {
namespace {

// PR_SPEC_INDIRECT_BRANCH, which older headers lack.
constexpr int kIndirectBranch = 1;

Result<> disable_speculation(int feature, std::string_view name) {
  const int state = ::prctl(PR_GET_SPECULATION_CTRL, feature, 0, 0, 0);
  if (state == PR_SPEC_NOT_AFFECTED || state == PR_SPEC_DISABLE) return {};
  if (state == PR_SPEC_ENABLE) return failure("the kernel runs without its mitigation of {}", name);
  if (::prctl(PR_SET_SPECULATION_CTRL, feature, PR_SPEC_FORCE_DISABLE, 0, 0) != 0)
    return system_failure("cannot mitigate", name);
  return {};
}

}  // namespace

Result<> restrict_speculation(SpectreMitigations wanted) {
  if (wanted == SpectreMitigations::Off) return {};
  const Result<> branches = disable_speculation(kIndirectBranch, "indirect branch speculation");
  if (wanted == SpectreMitigations::All)
    RETURN_IF_FAILED(disable_speculation(PR_SPEC_STORE_BYPASS, "speculative store bypass"));
  return branches;
}

}  // namespace sandboxd
