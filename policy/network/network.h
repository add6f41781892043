#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "policy/network/allow_rule.h"
#include "policy/network/request.h"

namespace sandboxd {

// One header for one origin. Its value is in the file, and never in the configuration.
struct NetworkSecret {
  std::optional<Origin> origin;
  std::string header;
  std::string file;
};

// What an operator lets some callers' jobs reach. policy/config/network_keys.cc says what each member means.
struct Network {
  std::vector<std::string> users;
  // The names of `users` as callers.
  std::set<std::string, std::less<>> callers;
  std::vector<AllowRule> allow;
  std::vector<IpRange> allow_private;
  std::string ca_file;
  std::optional<Origin> proxy;
  std::map<std::string, NetworkSecret> secrets;

  // What `origin` is, if it is known without DNS that it may not be dialled.
  std::optional<std::string_view> refusal_of(const Origin& origin, bool must_be_listed = false) const;
};

// Why a request may be sent.
struct Permission {
  const AllowRule* rule;
  // The names of those that go with it.
  std::vector<std::string> secrets;
  // A secret travels without TLS, so only an address in `allow_private` will do.
  bool needs_listed_address = false;
};

// All that can be decided before a DNS query. The error is a clause that names the key which refuses it.
Result<Permission> permit_request(std::string_view name, const Network& network,
                                  const OutboundRequest& request);

// The clause for a host that leads to what AddressPolicy refused.
std::string describe_refused_address(std::string_view network, std::string_view host, std::string_view what);

// The rules as they are written.
std::vector<std::string> rules_of(const Network& network);

}  // namespace sandboxd
