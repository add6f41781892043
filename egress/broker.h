#pragma once

#include <map>
#include <memory>

#include "base/os/descriptor.h"
#include "egress/transfer.h"

namespace sandboxd::egress {

// Makes the requests that the supervisor sends it, and checks each address that it dials.
class Broker {
 public:
  // Reads the host's files, which it cannot once it is confined.
  Result<> prepare(const BrokerArguments& arguments);

  // Until the supervisor has gone.
  Result<> serve(Descriptor stream);

 private:
  struct Configured {
    std::string json;
    std::shared_ptr<ConnectionPool> pool;
  };

  void read_messages();
  void on_message(BrokerMessage message);
  void configure(const JsonValue& networks);
  void start(const BrokerMessage& message);
  void look_up(std::uint64_t id, Transfer& transfer);
  void advance();
  void shed_load();
  Clock::time_point deadline() const;
  void send(std::uint64_t request, BrokerHeader header, std::initializer_list<std::string_view> text);

  std::size_t memory_bytes_ = 0;
  Poller poller_;
  Resolver resolver_{poller_};
  OwnAddresses own_addresses_;
  Certificates roots_;
  Descriptor stream_;
  BrokerReader reader_{UINT32_MAX};
  std::string output_;
  std::map<std::string, Configured, std::less<>> networks_;
  // Those too that a reload has replaced, while a transfer uses them.
  std::vector<std::shared_ptr<ConnectionPool>> pools_;
  std::map<std::uint64_t, Transfer> transfers_;
  // The tenant of each look-up that has no answer yet, by its request, which may have gone.
  std::map<std::uint64_t, std::string> look_ups_;
  std::optional<Result<>> ending_;
};

}  // namespace sandboxd::egress
