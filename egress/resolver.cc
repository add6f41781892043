#include "egress/resolver.h"

#include <ranges>

#include "base/os/files.h"
#include "base/strings.h"
#include "ipc/broker_messages.h"

namespace sandboxd::egress {
namespace {

// libcurl tries each in turn, and a name server can give thousands.
constexpr std::size_t kMostAddresses = 32;
// Nothing else bounds the cache, and a script can ask for name after name.
constexpr unsigned kLongestCachedSeconds = 5;

std::map<std::string, std::vector<IpAddress>> parse_hosts(std::string_view content) {
  std::map<std::string, std::vector<IpAddress>> hosts;
  for (const std::string_view line : split(content, "\r\n")) {
    const auto words = split(line.substr(0, line.find('#')), " \t");
    const auto address = words.empty() ? std::nullopt : IpAddress::parse(words.front());
    if (!address) continue;
    for (const std::string_view name : words | std::views::drop(1))
      hosts[lower_case(name)].push_back(*address);
  }
  return hosts;
}

struct Query {
  std::string host;
  std::function<void(Resolver::Answer)> done;
};

void on_answer(void* context, int status, int /*timeouts*/, ares_addrinfo* answer) {
  const std::unique_ptr<Query> query(static_cast<Query*>(context));
  std::vector<IpAddress> addresses;
  for (auto* node = answer != nullptr ? answer->nodes : nullptr; node != nullptr; node = node->ai_next) {
    const auto address = IpAddress::of(node->ai_addr);
    if (address && addresses.size() < kMostAddresses) addresses.push_back(*address);
  }
  ::ares_freeaddrinfo(answer);
  if (!addresses.empty()) return query->done(std::move(addresses));
  const bool is_final = status == ARES_SUCCESS || status == ARES_ENOTFOUND || status == ARES_ENODATA;
  const NetworkFault fault = is_final ? NetworkFault::NameNotFound : NetworkFault::DnsFailed;
  query->done(std::unexpected(Failure{fault, text("getaddrinfo {} {}", code_of(fault), query->host)}));
}

}  // namespace

Result<> Resolver::start(const std::string& servers) {
  hosts_ = parse_hosts(read_file(kHostsFile).value_or(""));
  std::string only_dns = "b";
  ares_options options{};
  options.lookups = only_dns.data();
  options.sock_state_cb = on_socket;
  options.sock_state_cb_data = this;
  options.qcache_max_ttl = kLongestCachedSeconds;
  ares_channel_t* channel = nullptr;
  int status = ::ares_init_options(&channel, &options,
                                   ARES_OPT_LOOKUPS | ARES_OPT_QUERY_CACHE | ARES_OPT_SOCK_STATE_CB);
  channel_.reset(channel);
  if (status == ARES_SUCCESS && !servers.empty())
    status = ::ares_set_servers_ports_csv(channel, servers.c_str());
  if (status != ARES_SUCCESS) return failure("cannot set up DNS: {}", ::ares_strerror(status));
  return {};
}

void Resolver::resolve(const Origin& origin, std::function<void(Answer)> done) {
  if (auto fixed = origin.fixed_addresses(); !fixed.empty()) return done(std::move(fixed));
  if (const auto known = hosts_.find(origin.host); known != hosts_.end()) return done(known->second);
  // To sort them it would connect a socket to each, before any has been checked.
  const ares_addrinfo_hints hints{.ai_flags = ARES_AI_NOSORT, .ai_family = AF_UNSPEC};
  ::ares_getaddrinfo(channel_.get(), origin.host.c_str(), nullptr, &hints, on_answer,
                     new Query{origin.host, std::move(done)});
}

Clock::time_point Resolver::deadline() const {
  timeval left{};
  if (::ares_timeout(channel_.get(), nullptr, &left) == nullptr) return Clock::time_point::max();
  return Clock::now() + std::chrono::seconds(left.tv_sec) + std::chrono::microseconds(left.tv_usec);
}

void Resolver::expire() {
  ::ares_process_fd(channel_.get(), ARES_SOCKET_BAD, ARES_SOCKET_BAD);
}

void Resolver::on_socket(void* self, ares_socket_t socket, int for_reading, int for_writing) {
  auto* resolver = static_cast<Resolver*>(self);
  resolver->poller_.watch(
      socket, for_reading != 0, for_writing != 0, [=](bool is_readable, bool is_writable) {
        ::ares_process_fd(resolver->channel_.get(), is_readable ? socket : ARES_SOCKET_BAD,
                          is_writable ? socket : ARES_SOCKET_BAD);
      });
}

}  // namespace sandboxd::egress
