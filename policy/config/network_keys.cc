#include "policy/config/network_keys.h"

#include "base/host_port.h"
#include "policy/config/codecs.h"

namespace sandboxd {
namespace {

// A secret's entry is all that its two stars cover, such as "github.secrets.token".
constexpr std::string_view kSecretsInfix = ".secrets.";

template <typename T>
codecs::Field<T> of_network(T Network::* member) {
  return [member](Config& config, const std::string& entry) -> T& { return config.networks[entry].*member; };
}

template <typename T>
codecs::Field<T> of_secret(T NetworkSecret::* member) {
  return [member](Config& config, const std::string& entry) -> T& {
    const std::size_t infix = entry.find(kSecretsInfix);
    const std::string name = infix == std::string::npos ? entry : entry.substr(infix + kSecretsInfix.size());
    return config.networks[entry.substr(0, infix)].secrets[name].*member;
  };
}

std::vector<std::string> network_entries(const Config& config) {
  std::vector<std::string> entries;
  entries.reserve(config.networks.size());
  for (const auto& [name, network] : config.networks) entries.push_back(name);
  return entries;
}

std::vector<std::string> secret_entries(const Config& config) {
  std::vector<std::string> entries;
  for (const auto& [name, network] : config.networks) {
    for (const auto& secret : network.secrets)
      entries.push_back(text("{}{}{}", name, kSecretsInfix, secret.first));
  }
  return entries;
}

// For a type that has `parse` and `str`.
template <typename T>
Codec list_of(const codecs::Field<std::vector<T>>& field) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    std::vector<T> items;
    for (const std::string_view written : split(value, "\n")) {
      auto item = T::parse(written);
      RETURN_IF_FAILED(item);
      items.push_back(std::move(*item));
    }
    field(config, entry) = std::move(items);
    return {};
  };
  const auto show = [=](Config& config, const std::string& entry) {
    std::vector<std::string> items;
    for (const T& item : field(config, entry)) items.push_back(item.str());
    return join(items, "\n");
  };
  return {ValueType::List, parse, show};
}

Codec origin_codec(const codecs::Field<std::optional<Origin>>& field) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    field(config, entry).reset();
    if (value.empty()) return {};
    return Origin::parse(value).transform([&](Origin origin) { field(config, entry) = std::move(origin); });
  };
  const auto show = [=](Config& config, const std::string& entry) {
    return field(config, entry).transform(&Origin::str).value_or("");
  };
  return {ValueType::String, parse, show};
}

Codec dns_servers_codec() {
  Codec codec =
      codecs::list([](Config& config, const std::string&) -> auto& { return config.egress.dns_servers; });
  codec.parse = [store = codec.parse](Config& config, const std::string& entry,
                                      std::string_view value) -> Result<> {
    for (const std::string_view server : split(value, "\n")) {
      const auto with_port = parse_host_port(server);
      if (!IpAddress::parse(server) && !(with_port && IpAddress::parse(with_port->host)))
        return failure("\"{}\" is not ADDRESS or ADDRESS:PORT", printable(server));
    }
    return store(config, entry, value);
  };
  return codec;
}

void add_egress_keys(std::vector<ConfigKey>& keys) {
  const auto amount = [](std::int64_t Config::Egress::* member, Quantity kind, std::int64_t least,
                         std::int64_t most) {
    return codecs::quantity(
        [member](Config& config, const std::string&) -> auto& { return config.egress.*member; }, kind, least,
        most);
  };
  keys.push_back({"egress.max_requests", amount(&Config::Egress::max_requests, Quantity::Count, 1, 16'384),
                  "The most requests of scripts that are open at once. One tenant gets half at most, and its "
                  "others wait."});
  keys.push_back(
      {"egress.max_memory", amount(&Config::Egress::max_memory_bytes, Quantity::Bytes, 64 * kMiB, 64 * kGiB),
       "The cap on the broker's memory. Allow 1MB for each of `egress.max_requests`. Past half of it, bodies "
       "that lie unread fail."});
  keys.push_back({"egress.connect_timeout",
                  amount(&Config::Egress::connect_timeout_ms, Quantity::Milliseconds, 1, kHourMs),
                  "How long a connection and its TLS handshake may take."});
  keys.push_back({"egress.stall_timeout",
                  amount(&Config::Egress::stall_timeout_ms, Quantity::Milliseconds, 100, kHourMs),
                  "How long the broker may leave the daemon without an answer before it is replaced."});
  keys.push_back({"egress.dns_servers", dns_servers_codec(),
                  "The name servers that the broker asks, each as ADDRESS or ADDRESS:PORT.",
                  "those of `/etc/resolv.conf`"});
}

std::optional<NetworkMistake> find_secret_mistake(const Network& network, const std::string& name,
                                                  const NetworkSecret& secret) {
  const auto mistake = [&](std::string_view key, std::string what) {
    return NetworkMistake{text("secrets.{}.{}", name, key), std::move(what)};
  };
  if (!secret.origin) return mistake("origin", "an origin such as https://api.example.com is required");
  const Origin& origin = *secret.origin;
  if (secret.file.empty()) return mistake("file", "the file that holds the header's value is required");
  const HeaderField field{secret.header};
  if (!is_http_token(field.name) || is_broker_header(field))
    return mistake("header", "the name of a header, such as Authorization, is required");
  if (std::ranges::none_of(network.allow, [&](const AllowRule& rule) { return rule.covers(origin); }))
    return mistake("origin", text("no rule allows {}, so the secret would never be sent", origin.str()));
  // A proxy resolves names by itself, so nobody here would see the address.
  const bool is_checked = !network.proxy || !origin.fixed_addresses().empty();
  if (!origin.is_https && (network.allow_private.empty() || !is_checked || network.refusal_of(origin, true)))
    return mistake("origin", "a secret travels by plain http only to an address in allow_private");
  for (const auto& [other_name, other] : network.secrets) {
    if (other_name < name && other.origin == origin && field.is_named(other.header))
      return mistake("header", text("the secret \"{}\" already sets it for that origin", other_name));
  }
  return std::nullopt;
}

}  // namespace

void add_network_keys(std::vector<ConfigKey>& keys) {
  add_egress_keys(keys);
  const auto add = [&](std::string_view name, Codec codec, std::string meaning,
                       std::string_view otherwise = {}) {
    keys.push_back({text("networks.*.{}", name), std::move(codec), std::move(meaning), otherwise,
                    Applies::OnReload, name.contains('*') ? secret_entries : network_entries});
  };
  add("users", codecs::list(of_network(&Network::users)),
      "The users, by name or number, whose jobs may select it as their `network`. `@NAME` is a client, and "
      "`@http` those of `http.token_file`.",
      "required");
  add("allow", list_of(of_network(&Network::allow)),
      "What they may request, each as `[METHOD,...] ORIGIN[/PATH]`. A host may start with `*.`, and `*` "
      "alone is "
      "any public address.");
  add("allow_private", list_of(of_network(&Network::allow_private)),
      "The addresses and ranges, such as `10.1.0.0/16`, that may be dialled though they are not public.");
  add("ca_file", codecs::string(of_network(&Network::ca_file)),
      "A PEM file of certificates to trust, beside the host's own roots.");
  add("proxy", origin_codec(of_network(&Network::proxy)),
      "An HTTP proxy for every request, as `http://HOST:PORT`. It resolves names, so it must refuse private "
      "addresses itself.");
  add("secrets.*.origin", origin_codec(of_secret(&NetworkSecret::origin)),
      "The one origin whose requests get the secret.", "required");
  add("secrets.*.header", codecs::string(of_secret(&NetworkSecret::header)), "The header that carries it.",
      "required");
  add("secrets.*.file", codecs::string(of_secret(&NetworkSecret::file)),
      "The file that holds the header's whole value. A reload reads it again.", "required");
}

std::optional<NetworkMistake> find_mistake(const Network& network) {
  if (network.proxy && network.proxy->is_https)
    return NetworkMistake{"proxy", "only an http:// proxy can be used"};
  for (const AllowRule& rule : network.allow) {
    if (const auto what = rule.origin ? network.refusal_of(*rule.origin) : std::nullopt) {
      return NetworkMistake{"allow",
                            text("the rule \"{}\" could never match: it is for {}, which allow_private "
                                 "does not list",
                                 rule.str(), *what)};
    }
  }
  for (const auto& [name, secret] : network.secrets) {
    if (auto mistake = find_secret_mistake(network, name, secret)) return mistake;
  }
  return std::nullopt;
}

}  // namespace sandboxd
