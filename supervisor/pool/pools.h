#pragma once

#include <functional>
#include <map>
#include <memory>
#include <ranges>
#include <string>

#include "supervisor/model/outcome.h"
#include "supervisor/pool/pool.h"
#include "supervisor/pool/worker_source.h"

namespace sandboxd {

// The pool of each profile.
class Pools final : public WorkerSource {
 public:
  // `on_change` is each pool's.
  Pools(const PoolContext& context, Callback on_change);

  // Starts, resizes and renews pools to match the configuration. Call it first, and after each reload.
  void follow_config(Trials trials = {});

  // The profiles of `next` that are not known to load. A built-in one counts only if it is to run.
  Trials trials_for(const Config& next) const;
  // For a reload that was refused. Its broken profiles are among the faults until one succeeds, since the
  // next start would have them.
  void note_refusal(const Trials& trials);
  // By profile: why it would not serve after a restart.
  std::map<std::string, std::string> faults() const;

  // Gives every running pool a new template, while the old ones serve. `done` gets the first failure.
  void renew_all(const std::function<void(const Result<>&)>& done);

  Pool& standard() const { return *pools_.find(kDefaultProfile)->second; }
  // Null if there is no such profile.
  Pool* find(std::string_view profile) const;
  auto all() const {
    return pools_ | std::views::transform([](const auto& entry) -> Pool& { return *entry.second; });
  }
  std::size_t warm_count() const;

  Supply supply(std::string_view profile, WorkerKind kind) const override;
  Clock::time_point renewed_at(std::string_view profile) const override;
  bool is_any_down() const override;
  Error trouble(std::string_view profile) const override;
  Lease take(std::string_view profile, WorkerKind kind) override { return find(profile)->stock(kind).take(); }
  void set_demand(const Demand& demand) override;

 private:
  void add_missing_pools();

  PoolContext context_;
  Callback on_change_;
  std::map<std::string, std::string> refused_;
  std::map<std::string, std::unique_ptr<Pool>, std::less<>> pools_;
};

}  // namespace sandboxd
