#pragma once

#include <map>

#include "policy/config/network_files.h"
#include "supervisor/model/outcome.h"
#include "supervisor/process/keeper.h"
#include "supervisor/services/network/broker_process.h"
#include "supervisor/services/network/request_queue.h"

namespace sandboxd {

// The daemon's way out, which all jobs share. It keeps a broker running while a network is configured, holds
// the secrets, and passes each request's messages on once it has a place.
class Egress {
 public:
  // One request. None of these may destroy a client.
  class Client {
   public:
    // It may now send.
    virtual void on_admitted() = 0;
    // The error says what the broker should not have sent.
    virtual Result<> on_message(BrokerMessage message) = 0;
    // There is no broker for it. It must be released.
    virtual void on_lost(const Error& error) = 0;

   protected:
    ~Client() = default;
  };

  // Of one network, since the daemon started.
  struct Counts {
    std::uint64_t answered = 0;
    std::uint64_t denied = 0;
    std::uint64_t failed = 0;
    std::uint64_t cancelled = 0;
    std::int64_t sent_bytes = 0;
    std::int64_t received_bytes = 0;
  };

  Egress(const Context& context, Children& children, Account account);
  Egress(const Egress&) = delete;

  // At the start, and when a reload is in force.
  void follow_config(NetworkFiles files);

  const Context& context() const { return context_; }
  const std::string& secret(const std::string& network, const std::string& name) const {
    return files_.at(network).secrets.at(name);
  }

  std::uint64_t new_request_id() { return ++requests_seen_; }
  // `client` may be called before this returns, and until it is released.
  void submit(std::uint64_t id, const RequestQueue::Party& party, Client& client);
  // For a request that has been admitted.
  void send(const BrokerHeader& header, const SharedText& head = {}, const SharedText& body = {});
  void release(std::uint64_t id);

  Counts& counts_of(const std::string& network) { return counts_[network]; }
  const std::map<std::string, Counts>& counts() const { return counts_; }
  const RequestQueue& queue() const { return queue_; }
  std::uint64_t broker_deaths() const { return broker_deaths_; }
  // Null while no network is configured.
  const Keeper* keeper() const { return keeper_ ? &*keeper_ : nullptr; }

 private:
  struct Entry {
    RequestQueue::Party party;
    Client* client;
    // Null while it waits for a place.
    BrokerProcess* broker = nullptr;
  };

  BrokerProcess* broker() const { return keeper_ ? static_cast<BrokerProcess*>(keeper_->ready()) : nullptr; }
  Keeper::Recipe recipe();
  std::vector<std::string> command() const;
  void refresh_broker();
  void configure_broker();
  void admit_requests();
  Result<> route(const BrokerProcess& sender, BrokerMessage message);
  bool has_requests(const Child& broker) const;
  void lose_requests(const std::function<bool(const Entry&)>& is_lost, const std::string& message);

  Context context_;
  Children& children_;
  Account account_;
  NetworkFiles files_;
  std::optional<Keeper> keeper_;
  // When the broker's command line is next compared with what it should be.
  Clock::time_point refresh_due_;
  RequestQueue queue_;
  std::map<std::uint64_t, Entry> entries_;
  // Set when a request has ended: another may take its place, or its broker may have drained.
  Timer after_release_;
  std::map<std::string, Counts> counts_;
  std::uint64_t requests_seen_ = 0;
  std::uint64_t broker_deaths_ = 0;
};

}  // namespace sandboxd
