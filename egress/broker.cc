#include "egress/broker.h"

#include <malloc.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <ranges>

#include "base/os/files.h"

namespace sandboxd::egress {

Result<> Broker::prepare(const BrokerArguments& arguments) {
  memory_bytes_ = static_cast<std::size_t>(arguments.memory_bytes);
  // OpenSSL's configuration is at a path of the machine that built it.
  if (::OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr) != 1 ||
      ::curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    return failure("cannot start libcurl");
  roots_ = read_host_roots();
  RETURN_IF_FAILED(own_addresses_.current());
  return resolver_.start(arguments.dns_servers);
}

Result<> Broker::serve(Descriptor stream) {
  stream_ = std::move(stream);
  poller_.watch(stream_.get(), true, false, [this](bool, bool) { read_messages(); });
  while (!ending_) {
    poller_.turn(deadline());
    advance();
  }
  return *ending_;
}

Clock::time_point Broker::deadline() const {
  Clock::time_point first = resolver_.deadline();
  for (const auto& pool : pools_) first = std::min(first, pool->deadline());
  return first;
}

void Broker::read_messages() {
  std::array<char, 64 * kKiB> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(stream_.get(), buffer.data(), buffer.size()));
  if (count <= 0) return void(ending_.emplace());
  for (std::string_view bytes(buffer.data(), static_cast<std::size_t>(count)); !bytes.empty();) {
    if (auto message = reader_.read(bytes).value()) on_message(std::move(*message));
  }
}

void Broker::on_message(BrokerMessage message) {
  const BrokerHeader& header = message.header;
  if (header.kind == BrokerMessageKind::Configure) return configure(JsonValue(message.text));
  if (header.kind == BrokerMessageKind::Start) return start(message);
  if (header.kind == BrokerMessageKind::Ping) return send(0, {.kind = BrokerMessageKind::Pong}, {});
  // A message can cross with the request's end.
  const auto found = transfers_.find(header.request);
  if (found == transfers_.end()) return;
  if (header.kind == BrokerMessageKind::Write)
    return found->second.write(std::move(message.text), header.is_last != 0);
  if (header.kind == BrokerMessageKind::Read) return found->second.ask_for_piece();
  transfers_.erase(found);
}

// A network keeps its connections only if nothing about it has changed.
void Broker::configure(const JsonValue& networks) {
  auto before = std::exchange(networks_, {});
  for (const auto& [name, settings] : networks.members()) {
    Configured& network = networks_[name] = std::move(before[name]);
    if (network.json == settings.str()) continue;
    network = {settings.str(),
               std::make_shared<ConnectionPool>(poller_, NetworkSettings::read(name, settings, roots_))};
    pools_.push_back(network.pool);
  }
}

void Broker::start(const BrokerMessage& message) {
  const std::uint64_t id = message.header.request;
  const std::string_view head = std::string_view(message.text).substr(0, message.header.head_bytes);
  const std::string_view first_line = head.substr(0, head.find('\n'));
  const std::string_view name = first_line.substr(0, first_line.find(' '));
  const auto network = networks_.find(name);
  auto request = OutboundRequest::parse(head.substr(first_line.size() + 1));
  if (network == networks_.end() || !request) {
    return send(id, {.kind = BrokerMessageKind::Failed, .fault = NetworkFault::Denied, .was_never_sent = 1},
                {request ? "a reload has removed its network" : request.error()});
  }
  Transfer& transfer = transfers_
                           .try_emplace(id, network->second.pool, own_addresses_, std::move(*request),
                                        message.header, message.text.substr(head.size()))
                           .first->second;
  transfer.tenant = first_line.substr(name.size());
  look_up(id, transfer);
}

// c-ares cannot cancel one query, so that of a cancelled request runs until it times out.
void Broker::look_up(std::uint64_t id, Transfer& transfer) {
  constexpr std::ptrdiff_t kMostAbandonedByTenant = 200;
  // Each takes two of DNS's 65,536 query ids.
  constexpr std::size_t kMostLookUps = 16'384;
  const auto abandoned = std::ranges::count_if(look_ups_, [&](const auto& entry) {
    return entry.second == transfer.tenant && !transfers_.contains(entry.first);
  });
  if (abandoned >= kMostAbandonedByTenant || look_ups_.size() >= kMostLookUps)
    return transfer.fail({NetworkFault::DnsFailed, "too many look-ups of names are still unanswered"});
  look_ups_.emplace(id, transfer.tenant);
  resolver_.resolve(transfer.first_hop(), [this, id](const Resolver::Answer& answer) {
    look_ups_.erase(id);
    if (const auto found = transfers_.find(id); found != transfers_.end()) found->second.connect(answer);
  });
}

void Broker::advance() {
  if (resolver_.deadline() <= Clock::now() + std::chrono::milliseconds(1)) resolver_.expire();
  for (const auto& pool : pools_)
    pool->advance([](CURL* handle, CURLcode result) { Transfer::of(handle).end(result); });
  shed_load();
  for (auto entry = transfers_.begin(); entry != transfers_.end();) {
    const bool goes_on =
        entry->second.report([&](BrokerHeader header, auto text) { send(entry->first, header, text); });
    entry = goes_on ? std::next(entry) : transfers_.erase(entry);
  }
  std::erase_if(pools_, [](const auto& pool) { return pool.use_count() == 1; });
}

// At its cap the broker would die, and take every tenant's requests with it. So the tenant with the most
// connections loses one: that whose body has lain unread for longest, or else its newest.
void Broker::shed_load() {
  // So few cannot fill half of the smallest cap.
  constexpr std::size_t kHarmless = 8;
  while (transfers_.size() > kHarmless) {
    if (const auto heap = ::mallinfo2(); heap.uordblks + heap.hblkhd < memory_bytes_ / 2) return;
    std::map<std::string_view, std::vector<Transfer*>> by_tenant;
    for (auto& [id, transfer] : transfers_ | std::views::reverse) {
      if (transfer.is_connected()) by_tenant[transfer.tenant].push_back(&transfer);
    }
    if (by_tenant.empty()) return;
    const auto& most = std::ranges::max_element(by_tenant, {}, [](const auto& entry) {
                         return entry.second.size();
                       })->second;
    Transfer* victim = std::ranges::min(most, {}, [](const Transfer* transfer) {
      return transfer->unread_since().value_or(Clock::time_point::max());
    });
    victim->fail({NetworkFault::OutOfRoom,
                  "the broker was short of memory, and this tenant had the most requests open"});
  }
}

// It blocks, but not for long: the supervisor always reads.
void Broker::send(std::uint64_t request, BrokerHeader header, std::initializer_list<std::string_view> text) {
  header.request = request;
  for (const std::string_view part : text) header.text_bytes += static_cast<std::uint32_t>(part.size());
  output_ = bytes_of(header);
  for (const std::string_view part : text) output_ += part;
  if (const Result<> written = write_all(stream_.get(), output_); !written) ending_ = written;
}

}  // namespace sandboxd::egress
