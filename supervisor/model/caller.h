#pragma once

#include <optional>
#include <string>

#include "policy/caller_names.h"
#include "supervisor/log/record.h"

namespace sandboxd {

// Who is calling, as the kernel or a token vouches for it. Jobs, sessions and shares belong to its name.
struct Caller {
  std::string name;
  // Only for a process on this host.
  std::optional<uid_t> uid;
  bool is_administrator = false;

  static Caller user(uid_t uid, bool is_administrator = false) {
    return {caller_name(uid), uid, is_administrator};
  }
  static Caller over_http() { return {std::string(kHttpCaller)}; }

  bool may_see(const Caller& owner) const { return is_administrator || name == owner.name; }

  // For a sentence, such as "uid 1000".
  std::string describe() const { return uid ? "uid " + name : name; }
  LogField log_field() const {
    if (uid) return {"uid", *uid};
    return name == kHttpCaller ? LogField("via", "http") : LogField("caller", name);
  }
};

}  // namespace sandboxd
