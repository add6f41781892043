#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "supervisor/pool/templates.h"

namespace sandboxd {

// A template that is started to learn whether its profile loads, before any job depends on it.
struct Trial {
  std::string profile;
  TemplateSource source;
  // Whether the configuration in force loads something else for the profile, or lacks it.
  bool is_reconfigured = false;
  // Afterwards it has one of these. A pool may take the template over.
  std::unique_ptr<TemplateProcess> process;
  std::optional<std::string> fault;
};

using Trials = std::vector<Trial>;

// Runs trials one at a time, so that they neither crowd out jobs nor make each other late.
class TrialRunner {
 public:
  using Done = std::function<void(Trials)>;

  explicit TrialRunner(const PoolContext& context);

  // One run at a time. Without any trial, `done` is called at once.
  void run(Trials trials, std::chrono::milliseconds patience, Done done);

 private:
  void start_next();
  void on_lost(std::size_t index, const std::string& reason);

  PoolContext context_;
  Trials trials_;
  std::size_t started_ = 0;
  std::chrono::milliseconds patience_{};
  Done done_;
  // Leaves a template's handler before the template can change hands.
  Timer next_;
};

}  // namespace sandboxd
