#include "supervisor/api/describe_network.h"

#include <algorithm>

#include "base/strings.h"

namespace sandboxd {

NetworkDescription describe_network(std::string_view name, const Network& network,
                                    std::string_view requester) {
  const std::vector<std::string> rules = rules_of(network);
  std::string prompt = text(
      "{} can request only these URLs and what is beneath them: {}.{} Anything else is refused with "
      "NETWORK_DENIED, however it is asked for.",
      requester, rules.empty() ? "none" : join(rules, "; "),
      std::ranges::all_of(network.allow, [](const AllowRule& rule) { return rule.origin.has_value(); })
          ? ""
          : " `*` is any public address.");
  JsonArray credentials;
  for (const auto& [key, secret] : network.secrets) {
    const std::string origin = secret.origin.transform(&Origin::str).value_or("");
    credentials.add(JsonObject().add("origin", origin).add("header", secret.header));
    prompt += text(" Requests to {} get their {} header added for you: you need no key, and cannot read it.",
                   origin, secret.header);
  }
  return {JsonObject().add("name", name).add("allow", JsonArray::of(rules)).add("credentials", credentials),
          prompt};
}

}  // namespace sandboxd
