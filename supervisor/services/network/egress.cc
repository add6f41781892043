#include "supervisor/services/network/egress.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/os/files.h"
#include "base/strings.h"
#include "ipc/build_id.h"

namespace sandboxd {
namespace {

// Beyond this, the broker is behind with its reading and is given no new request.
constexpr std::size_t kMostUnsentBytes = 4 * kMiB;

// Changes when one of the files does that the broker can read only as it starts.
std::string version_of_host_files() {
  std::string version;
  const auto add = [&](const char* path) {
    struct stat status{};
    if (::stat(path, &status) == 0)
      version += text("{}:{}.{} ", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  };
  for (const char* path : {kHostsFile, kResolverFile}) add(path);
  for (const char* path : kRootFiles) add(path);
  return text("files={:x}", std::hash<std::string>()(version));
}

}  // namespace

Egress::Egress(const Context& context, Children& children, Account account)
    : context_(context), children_(children), account_(account), after_release_(context.loop, [this] {
        if (keeper_) keeper_->end_drained();
        admit_requests();
      }) {}

void Egress::follow_config(NetworkFiles files) {
  files_ = std::move(files);
  if (files_.empty()) {
    lose_requests([](const Entry&) { return true; }, "A reload has removed every network.");
    return keeper_.reset();
  }
  for (const auto& [name, content] : files_) counts_[name];
  if (!keeper_) {
    const auto on_ready = [this] {
      configure_broker();
      admit_requests();
    };
    keeper_.emplace(context_, recipe(), Keeper::Handlers{on_ready, [this] { admit_requests(); }});
  }
  configure_broker();
  refresh_due_ = {};
  refresh_broker();
  admit_requests();
}

Keeper::Recipe Egress::recipe() {
  const auto on_gone = [this](const BrokerProcess& gone) {
    ++broker_deaths_;
    lose_requests([&](const Entry& entry) { return entry.broker == &gone; },
                  "The egress broker died or hung while the job had a request open.");
  };
  const auto is_busy = std::bind_front(&Egress::has_requests, this);
  const BrokerProcess::Listener listener{std::bind_front(&Egress::route, this), [this] { admit_requests(); },
                                         on_gone, is_busy};
  return {.noun = "egress broker",
          .label = {"program", "sandboxd-egress"},
          .make = [this, listener] { return std::make_unique<BrokerProcess>(context_, children_, listener); },
          .command = [this] { return command(); },
          .lifetime = [] { return std::chrono::milliseconds(0); },
          .is_busy = is_busy};
}

std::vector<std::string> Egress::command() const {
  const Config::Egress& settings = context_.config.egress;
  std::vector<std::string> words =
      BrokerArguments{account_, settings.max_memory_bytes, join(settings.dns_servers, ",")}.format(
          build_id());
  words.insert(words.begin(), program_folder() + "/sandboxd-egress");
  words.push_back(version_of_host_files());
  return words;
}

// The old broker finishes its open requests beside the new one. There are never more than those two.
void Egress::refresh_broker() {
  if (!keeper_ || keeper_->is_draining() || Clock::now() < refresh_due_) return;
  refresh_due_ = Clock::now() + std::chrono::seconds(1);
  keeper_->follow_config();
}

void Egress::configure_broker() {
  if (broker() == nullptr) return;
  JsonObject networks;
  for (const auto& [name, network] : context_.config.networks) {
    JsonArray ranges;
    for (const IpRange& range : network.allow_private) ranges.add(range.str());
    networks.add(name, JsonObject()
                           .add("allowPrivate", ranges)
                           .add("certificates", files_.at(name).certificates)
                           .add_present("proxy", network.proxy.transform(&Origin::str))
                           .add("connectTimeoutMs", context_.config.egress.connect_timeout_ms));
  }
  broker()->send({.kind = BrokerMessageKind::Configure}, SharedText(std::move(networks).str()));
}

void Egress::submit(std::uint64_t id, const RequestQueue::Party& party, Client& client) {
  refresh_broker();
  entries_.emplace(id, Entry{party, &client});
  queue_.push(party, id);
  admit_requests();
}

void Egress::admit_requests() {
  if (!keeper_) return;
  if (broker() == nullptr && keeper_->trouble())
    return lose_requests([](const Entry& entry) { return entry.broker == nullptr; },
                         text("No request can be sent: {}.", *keeper_->trouble()));
  // Requests wait out a short gap, and for a successor that is starting.
  if (broker() == nullptr || (keeper_->starting() != nullptr && !keeper_->trouble())) return;
  while (broker()->unsent_bytes() < kMostUnsentBytes) {
    const auto id = queue_.admit(context_.config.egress.max_requests);
    if (!id) return;
    Entry& entry = entries_.at(*id);
    entry.broker = broker();
    entry.client->on_admitted();
  }
}

void Egress::send(const BrokerHeader& header, const SharedText& head, const SharedText& body) {
  entries_.at(header.request).broker->send(header, head, body);
}

void Egress::release(std::uint64_t id) {
  const auto entry = entries_.extract(id);
  if (!entry) return;
  queue_.remove(entry.mapped().party, id);
  const bool has_work = queue_.queued() > 0 || (keeper_ && keeper_->is_draining());
  if (has_work && !after_release_.is_set()) after_release_.set(Clock::duration());
}

bool Egress::has_requests(const Child& broker) const {
  return std::ranges::any_of(entries_, [&](const auto& entry) { return entry.second.broker == &broker; });
}

Result<> Egress::route(const BrokerProcess& sender, BrokerMessage message) {
  const auto found = entries_.find(message.header.request);
  // It can cross with a cancellation.
  if (found == entries_.end()) return {};
  if (found->second.broker != &sender) return failure("a message for a request that it was never given");
  return found->second.client->on_message(std::move(message));
}

void Egress::lose_requests(const std::function<bool(const Entry&)>& is_lost, const std::string& message) {
  std::vector<std::uint64_t> lost;
  for (const auto& [id, entry] : entries_) {
    if (is_lost(entry)) lost.push_back(id);
  }
  for (const std::uint64_t id : lost) {
    if (const auto found = entries_.find(id); found != entries_.end())
      found->second.client->on_lost({ErrorCode::Unavailable, message});
  }
}

}  // namespace sandboxd
