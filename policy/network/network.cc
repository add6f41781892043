#include "policy/network/network.h"

#include <algorithm>
#include <array>

#include "base/strings.h"

namespace sandboxd {
namespace {

// Web frameworks let these replace the method or the path that a rule has matched.
const HeaderField* find_override(const OutboundRequest& request) {
  constexpr auto kOverrides = std::to_array<std::string_view>(
      {"x-http-method", "x-http-method-override", "x-method-override", "x-original-url", "x-rewrite-url"});
  for (const HeaderField& field : request.headers) {
    if (std::ranges::any_of(kOverrides, [&](std::string_view name) { return field.is_named(name); }))
      return &field;
  }
  return nullptr;
}

Result<const AllowRule*> find_rule(std::string_view name, const Network& network,
                                   const OutboundRequest& request) {
  constexpr std::size_t kMostShown = 20;
  const HeaderField* overriding = find_override(request);
  const AllowRule* overridden = nullptr;
  for (const AllowRule& rule : network.allow) {
    if (!rule.matches(request.method, request.url)) continue;
    if (overriding == nullptr || !rule.is_narrow()) return &rule;
    overridden = &rule;
  }
  if (overridden != nullptr) {
    return failure("its header {} could get round the rule \"{}\" of networks.{}.allow", overriding->name,
                   overridden->str(), name);
  }
  std::vector<std::string> shown = rules_of(network);
  if (shown.size() > kMostShown) {
    shown.resize(kMostShown);
    shown.push_back(text("and {} more", network.allow.size() - kMostShown));
  }
  return failure("no rule of networks.{}.allow matches it; {}", name,
                 shown.empty() ? "there is none" : "the rules are " + join(shown, ", "));
}

}  // namespace

std::optional<std::string_view> Network::refusal_of(const Origin& origin, bool must_be_listed) const {
  const AddressPolicy policy{.listed = allow_private, .must_be_listed = must_be_listed};
  std::optional<std::string_view> refusal;
  for (const IpAddress& address : origin.fixed_addresses()) {
    refusal = policy.refusal_of(address);
    if (!refusal) break;
  }
  return refusal;
}

Result<Permission> permit_request(std::string_view name, const Network& network,
                                  const OutboundRequest& request) {
  const auto rule = find_rule(name, network, request);
  RETURN_IF_FAILED(rule);
  const Origin& origin = request.url.origin;
  Permission permission{*rule};
  for (const auto& [secret_name, secret] : network.secrets) {
    if (secret.origin == origin) permission.secrets.push_back(secret_name);
  }
  permission.needs_listed_address = !permission.secrets.empty() && !origin.is_https;
  if (const auto what = network.refusal_of(origin, permission.needs_listed_address))
    return std::unexpected(describe_refused_address(name, origin.host, *what));
  return permission;
}

std::string describe_refused_address(std::string_view network, std::string_view host, std::string_view what) {
  return text("{} is {}, and networks.{}.allow_private does not list it", host, what, network);
}

std::vector<std::string> rules_of(const Network& network) {
  std::vector<std::string> rules;
  rules.reserve(network.allow.size());
  for (const AllowRule& rule : network.allow) rules.push_back(rule.str());
  return rules;
}

}  // namespace sandboxd
