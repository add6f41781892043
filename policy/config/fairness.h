#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sandboxd {

// A cap of zero is no cap.
struct ShareRules {
  std::int64_t weight = 1;
  std::int64_t max_active = 0;
  std::int64_t max_queued = 0;
};

// How the pool is shared: first between callers, and then between each caller's tenant labels.
struct Fairness {
  // In a rule for one user or label, a cap that is left out follows the general one.
  static constexpr std::int64_t kInherited = -1;
  struct Exception {
    std::int64_t weight = 1;
    std::int64_t max_active = kInherited;
    std::int64_t max_queued = kInherited;
  };

  ShareRules user;
  ShareRules tenant;
  std::int64_t user_max_connections = 768;
  // By name or number, as written.
  std::map<std::string, Exception> users;
  std::map<std::string, Exception> tenants;
  // The same as `users`, by caller name, once load_config has looked them up.
  std::map<std::string, Exception> callers;

  ShareRules for_user(const std::string& caller) const { return rules(user, callers, caller); }
  ShareRules for_tenant(const std::string& label) const { return rules(tenant, tenants, label); }

 private:
  static ShareRules rules(const ShareRules& general, const std::map<std::string, Exception>& exceptions,
                          const std::string& key) {
    const auto found = exceptions.find(key);
    if (found == exceptions.end()) return general;
    const auto& [weight, max_active, max_queued] = found->second;
    return {weight, max_active == kInherited ? general.max_active : max_active,
            max_queued == kInherited ? general.max_queued : max_queued};
  }
};

}  // namespace sandboxd
