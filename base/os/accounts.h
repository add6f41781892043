#pragma once

#include <sys/types.h>

#include <string>

#include "base/result.h"

namespace sandboxd {

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
};

// Each takes a name or a number. A number needs no entry in the host's database.
Result<Account> find_user(const std::string& name);
Result<gid_t> find_group(const std::string& name);

}  // namespace sandboxd
