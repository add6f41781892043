#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sandboxd::cli {

enum class Verdict : std::uint8_t {
  Proved,
  // It could not be tried from here.
  Untried,
  // Jobs run, with a layer less.
  Missing,
  // Jobs do not run, or a layer that must hold does not.
  Broken,
};

// What came of one trial.
struct Finding {
  std::string check;
  Verdict verdict;
  // What was tried, and what happened.
  std::string detail;
  // What to do about it, a step to a line.
  std::vector<std::string> fix;
};

using Findings = std::vector<Finding>;

}  // namespace sandboxd::cli
