#include "supervisor/pool/pools.h"

namespace sandboxd {

Pools::Pools(const PoolContext& context, const Callback& on_change) {
  pools_.emplace(kDefaultProfile, std::make_unique<Pool>(context, std::string(kDefaultProfile), on_change));
}

void Pools::follow_config() {
  for (Pool& pool : all()) pool.follow_config();
}

void Pools::renew_all(const std::function<void(const Result<>&)>& done) {
  struct Progress {
    // One more than the pools that are still at it, until all have begun.
    std::size_t pending = 1;
    Result<> result;
  };
  const auto step = [done, progress = std::make_shared<Progress>()](int change, const Result<>& result) {
    if (progress->result) progress->result = result;
    if ((progress->pending += change) == 0) done(progress->result);
  };
  for (Pool& pool : all()) {
    if (!pool.is_running()) continue;
    step(+1, {});
    pool.renew([step, name = pool.profile()](const Result<>& renewed) {
      step(-1, renewed.transform_error([&](const std::string& why) {
        return text("The profile \"{}\" was not renewed: {}.", name, why);
      }));
    });
  }
  step(-1, {});
}

Pool* Pools::find(std::string_view profile) const {
  const auto found = pools_.find(profile);
  return found == pools_.end() ? nullptr : found->second.get();
}

std::size_t Pools::warm_count() const {
  std::size_t count = 0;
  for (const Pool& pool : all()) count += pool.warm_count();
  return count;
}

}  // namespace sandboxd
