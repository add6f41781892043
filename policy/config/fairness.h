#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <string>

namespace sandboxd {

// All HTTP callers count as this one user. The kernel gives no process this uid.
constexpr uid_t kHttpUid = static_cast<uid_t>(-1);

// A cap of zero is no cap.
struct ShareRules {
  std::int64_t weight = 1;
  std::int64_t max_active = 0;
  std::int64_t max_queued = 0;
};

// How the pool is shared: first between uids, and then between each uid's tenant labels.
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
  // The same as `users`, once load_config has looked the names up.
  std::map<uid_t, Exception> uids;

  ShareRules for_user(uid_t uid) const { return rules(user, uids, uid); }
  ShareRules for_tenant(const std::string& label) const { return rules(tenant, tenants, label); }

 private:
  template <typename Key>
  static ShareRules rules(const ShareRules& general, const std::map<Key, Exception>& exceptions,
                          const Key& key) {
    const auto found = exceptions.find(key);
    if (found == exceptions.end()) return general;
    const auto& [weight, max_active, max_queued] = found->second;
    return {weight, max_active == kInherited ? general.max_active : max_active,
            max_queued == kInherited ? general.max_queued : max_queued};
  }
};

}  // namespace sandboxd
