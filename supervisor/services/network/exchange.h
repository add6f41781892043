#pragma once

#include "supervisor/model/caller.h"
#include "supervisor/services/network/egress.h"
#include "supervisor/services/service.h"

namespace sandboxd {

// The job that makes requests.
struct Requester {
  std::string job_id;
  Caller caller;
  std::string tenant;
  // Nothing for a job that has none.
  std::optional<std::string> network;
  Limits limits;
};

ServiceReply failed_request(NetworkFault fault, std::string_view message);

// One request of a job, from the check of its rules to its log record. It looks into nothing that a server
// sent, and holds at most one piece of the request's body.
class Exchange final : private Egress::Client {
 public:
  // `held_bytes` counts what all the job's requests hold while they wait for a place. The three outlive it.
  Exchange(Egress& egress, const Requester& requester, std::size_t& held_bytes);
  Exchange(const Exchange&) = delete;
  ~Exchange() { end(NetworkFault::Cancelled); }

  // Without `whole_body`, the body follows in calls of `write`.
  void start(std::string_view head, const std::optional<SharedText>& whole_body, Responder respond);
  // Each fails for a call that no honest worker makes.
  Result<> write(SharedText body, bool is_last, Responder respond);
  Result<> read(Responder respond);
  void cancel() { fail(NetworkFault::Cancelled, "The request was cancelled."); }

  // Empty if its URL could not be read.
  const std::string& origin() const { return origin_; }
  bool may_have_been_sent() const { return may_have_been_sent_; }

 private:
  struct Outgoing {
    BrokerHeader header;
    SharedText body;
  };

  void on_admitted() override;
  Result<> on_message(BrokerMessage message) override;
  void on_lost(const Error& error) override;

  Result<Permission> permit(const OutboundRequest& request) const;
  bool count_body(std::size_t bytes, bool is_last);
  void send(Outgoing message);
  Result<> on_piece(std::string piece);
  void fail(NetworkFault fault, std::string_view message);
  void answer_all(const std::expected<ServiceReply, Error>& reply);
  void end(std::optional<NetworkFault> fault, std::string_view code = {});
  void drop_held();

  Egress& egress_;
  const Requester& requester_;
  std::size_t& held_bytes_;
  Clock::time_point started_at_ = Clock::now();
  std::uint64_t id_ = 0;
  std::string method_;
  std::string origin_;
  bool is_admitted_ = false;
  bool may_have_been_sent_ = false;
  // While it waits for a place: its head, which has no secret yet, and its messages, of which Start is first.
  std::optional<OutboundRequest> request_;
  std::vector<Outgoing> held_;
  std::size_t own_held_bytes_ = 0;
  std::optional<std::int64_t> declared_bytes_;
  bool has_sent_body_ = false;
  std::optional<Responder> reader_;
  std::optional<Responder> writer_;
  std::uint32_t status_ = 0;
  std::int64_t sent_bytes_ = 0;
  std::int64_t received_bytes_ = 0;
  // What any later call is told. It is set once the request has ended.
  std::optional<std::expected<ServiceReply, Error>> last_reply_;
  bool has_ended_ = false;
};

}  // namespace sandboxd
