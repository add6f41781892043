#include "supervisor/daemon/live_config.h"

#include "policy/config/keys.h"

namespace sandboxd {

LiveConfig::LiveConfig(ConfigSource source, Config config)
    : source_(std::move(source)), as_first_loaded_(config), current_(std::move(config)) {}

Result<LiveConfig::Next> LiveConfig::read() {
  auto next = load_config(source_, measure_host());
  RETURN_IF_FAILED(next);
  std::vector<std::string> need_restart;
  for (const ConfigKey& key : config_keys()) {
    if (key.applies != Applies::OnStart) continue;
    if (key.codec.show(*next, "") != key.codec.show(as_first_loaded_, "")) need_restart.push_back(key.name);
    RETURN_IF_FAILED(key.codec.parse(*next, "", key.codec.show(current_, "")));
  }
  return Next{std::move(*next), std::move(need_restart)};
}

Result<> LiveConfig::apply(Config next) {
  std::vector<Callback> commits;
  for (const Listener& listener : listeners_) {
    auto commit = listener(next);
    RETURN_IF_FAILED(commit);
    commits.push_back(std::move(*commit));
  }
  current_ = std::move(next);
  for (const Callback& commit : commits) commit();
  return {};
}

}  // namespace sandboxd
