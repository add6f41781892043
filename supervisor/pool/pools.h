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
  void follow_config();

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
  std::map<std::string, std::unique_ptr<Pool>, std::less<>> pools_;
};

}  // namespace sandboxd
