#include "base/os/accounts.h"

#include <grp.h>
#include <pwd.h>

#include <limits>

#include "base/strings.h"

namespace sandboxd {
namespace {

// The largest id means "leave unchanged" to the kernel.
std::optional<id_t> parse_id(const std::string& name) {
  const auto number = parse_integer(name);
  if (!number || *number < 0 || *number >= std::numeric_limits<id_t>::max()) return std::nullopt;
  return static_cast<id_t>(*number);
}

}  // namespace

Result<Account> find_user(const std::string& name) {
  if (const auto id = parse_id(name)) return Account{*id, *id};
  if (const passwd* entry = ::getpwnam(name.c_str())) return Account{entry->pw_uid, entry->pw_gid};
  return failure("there is no user \"{}\"", printable(name));
}

Result<gid_t> find_group(const std::string& name) {
  if (const auto id = parse_id(name)) return *id;
  if (const group* entry = ::getgrnam(name.c_str())) return entry->gr_gid;
  return failure("there is no group \"{}\"", printable(name));
}

}  // namespace sandboxd
