#include "supervisor/services/network/exchange.h"

#include "base/strings.h"
#include "supervisor/services/network/access.h"

namespace sandboxd {
namespace {

constexpr std::size_t kMostHeldBytes = 32 * kMiB;
constexpr std::size_t kLongestFaultText = 1024;

// Servers expect a length with these, even of nothing.
bool takes_body(std::string_view method) {
  return method == "POST" || method == "PUT" || method == "PATCH";
}

}  // namespace

ServiceReply failed_request(NetworkFault fault, std::string_view message) {
  return {CallStatus::Failed,
          SharedText(JsonObject().add("code", code_of(fault)).add("message", message).str())};
}

Exchange::Exchange(Egress& egress, const Requester& requester, std::size_t& held_bytes)
    : egress_(egress), requester_(requester), held_bytes_(held_bytes) {}

void Exchange::start(std::string_view head, const std::optional<SharedText>& whole_body, Responder respond) {
  reader_ = std::move(respond);
  auto request = OutboundRequest::parse(head);
  if (!request) return fail(NetworkFault::Denied, request.error());
  method_ = request->method;
  origin_ = request->url.origin.str();
  const SharedText body = whole_body.value_or(SharedText());
  const bool has_body = !whole_body || body.size() > 0;
  // A server that ignores such a body would read it as a second request, which no rule has seen.
  if (const std::string method = lower_case(method_); has_body && (method == "get" || method == "head"))
    return fail(NetworkFault::Denied, "it has a body");
  if (const auto permission = permit(*request); !permission)
    return fail(NetworkFault::Denied, permission.error());

  declared_bytes_ = request->body_bytes;
  if (!count_body(body.size(), whole_body.has_value())) return;
  if (whole_body)
    request->body_bytes = has_body || takes_body(method_) ? std::optional(sent_bytes_) : std::nullopt;
  id_ = egress_.new_request_id();
  request_ = std::move(*request);
  own_held_bytes_ = head.size();
  held_bytes_ += head.size();
  send({{.kind = BrokerMessageKind::Start, .is_last = whole_body.has_value()}, body});
  if (!has_ended_) egress_.submit(id_, {requester_.caller.name, requester_.tenant}, *this);
}

// By the configuration of this moment, so that a reload reaches running jobs and sessions.
Result<Permission> Exchange::permit(const OutboundRequest& request) const {
  const std::string name = requester_.network.value_or("");
  const auto network = select_network(egress_.context().config, name, requester_.caller);
  if (!network) return failure("a reload has withdrawn the network \"{}\"", name);
  return permit_request(name, **network, request);
}

// Bytes beyond the declared length would be the start of another request on the same connection.
bool Exchange::count_body(std::size_t bytes, bool is_last) {
  const std::int64_t total = sent_bytes_ + static_cast<std::int64_t>(bytes);
  has_sent_body_ = is_last;
  if (declared_bytes_ && (is_last ? total != *declared_bytes_ : total > *declared_bytes_)) {
    fail(NetworkFault::WrongLength, "Request body length does not match content-length header");
    return false;
  }
  sent_bytes_ = total;
  return true;
}

Result<> Exchange::write(SharedText body, bool is_last, Responder respond) {
  if (writer_ || has_sent_body_) return failure("a request's body out of turn");
  writer_ = std::move(respond);
  if (last_reply_) {
    answer_all(*last_reply_);
  } else if (count_body(body.size(), is_last)) {
    send({{.kind = BrokerMessageKind::Write, .is_last = is_last}, std::move(body)});
    if (const auto writer = is_last ? std::exchange(writer_, std::nullopt) : std::nullopt)
      (*writer)(ServiceReply{});
  }
  return {};
}

Result<> Exchange::read(Responder respond) {
  if (reader_) return failure("two reads of one response");
  reader_ = std::move(respond);
  last_reply_ ? answer_all(*last_reply_) : send({{.kind = BrokerMessageKind::Read}});
  return {};
}

void Exchange::send(Outgoing message) {
  message.header.request = id_;
  if (is_admitted_) return egress_.send(message.header, {}, message.body);
  own_held_bytes_ += message.body.size();
  held_bytes_ += message.body.size();
  held_.push_back(std::move(message));
  if (held_bytes_ > kMostHeldBytes) {
    fail(NetworkFault::OutOfRoom, text("the job has over {} of requests that wait for egress.max_requests",
                                       format_size(kMostHeldBytes)));
  }
}

void Exchange::drop_held() {
  held_bytes_ -= std::exchange(own_held_bytes_, 0);
  held_.clear();
  request_.reset();
}

// The rules are checked again, and only now are the secrets added: a reload may have come while it waited.
void Exchange::on_admitted() {
  if (!request_) return;
  const auto permission = permit(*request_);
  if (!permission) return fail(NetworkFault::Denied, permission.error());
  const std::string name = requester_.network.value_or("");
  const Network& network = egress_.context().config.networks.at(name);
  for (const std::string& secret : permission->secrets)
    request_->set_header({network.secrets.at(secret).header, egress_.secret(name, secret)});
  const std::size_t tenant =
      std::hash<std::string>()(text("{} {}", requester_.caller.name, requester_.tenant));
  SharedText head(text("{} {:x}\n{}", name, tenant, request_->str()));
  held_.front().header.needs_listed_address = permission->needs_listed_address;

  is_admitted_ = may_have_been_sent_ = true;
  for (const Outgoing& message : held_) egress_.send(message.header, std::exchange(head, {}), message.body);
  drop_held();
}

Result<> Exchange::on_message(BrokerMessage message) {
  const BrokerHeader& header = message.header;
  if (header.kind == BrokerMessageKind::Piece && reader_) return on_piece(std::move(message.text));
  if (const auto writer =
          header.kind == BrokerMessageKind::Written ? std::exchange(writer_, std::nullopt) : std::nullopt) {
    (*writer)(ServiceReply{});
    return {};
  }
  if (header.kind != BrokerMessageKind::Failed || header.fault > kLastNetworkFault ||
      message.text.size() > kLongestFaultText)
    return failure("a message that is malformed or out of phase");
  is_admitted_ = false;
  may_have_been_sent_ = header.was_never_sent == 0;
  fail(header.fault, message.text);
  return {};
}

Result<> Exchange::on_piece(std::string piece) {
  if (piece.size() < sizeof(ResponsePart)) return failure("a malformed piece of a response");
  const auto part = from_bytes<ResponsePart>(piece);
  const std::int64_t body_bytes = std::ssize(piece) - std::int64_t{sizeof part} - part.head_bytes;
  if (body_bytes < 0) return failure("a malformed piece of a response");
  status_ = part.status;
  received_bytes_ += body_bytes;
  if (const std::int64_t most = requester_.limits.max_response_bytes; received_bytes_ > most) {
    fail(NetworkFault::ResponseTooLarge,
         text("The response is larger than limits.maxResponseBytes, which is {}.", most));
    return {};
  }
  const auto reader = std::exchange(reader_, std::nullopt);
  if (part.is_last != 0) {
    is_admitted_ = false;
    end(std::nullopt);
    answer_all(failed_request(NetworkFault::Cancelled, "The response has ended."));
  }
  if (reader) (*reader)(ServiceReply{.text = SharedText(std::move(piece))});
  return {};
}

void Exchange::on_lost(const Error& error) {
  is_admitted_ = false;
  end(NetworkFault::Reset, kind_of(error.code).name);
  answer_all(std::unexpected(error));
}

void Exchange::fail(NetworkFault fault, std::string_view message) {
  if (has_ended_) return;
  end(fault);
  const std::string subject = origin_.empty() ? "The request" : text("A {} request to {}", method_, origin_);
  answer_all(failed_request(fault, fault == NetworkFault::Denied
                                       ? text("{} was refused: {}.", subject, message)
                                       : std::string(message)));
}

void Exchange::answer_all(const std::expected<ServiceReply, Error>& reply) {
  if (!last_reply_) last_reply_ = reply;
  for (const auto& waiting : {std::exchange(reader_, std::nullopt), std::exchange(writer_, std::nullopt)}) {
    if (waiting) (*waiting)(reply);
  }
}

void Exchange::end(std::optional<NetworkFault> fault, std::string_view code) {
  if (std::exchange(has_ended_, true)) return;
  if (is_admitted_) egress_.send({.request = id_, .kind = BrokerMessageKind::Cancel});
  egress_.release(id_);
  drop_held();

  const std::string network = requester_.network.value_or("");
  Egress::Counts& counts = egress_.counts_of(network);
  const bool is_cancelled = fault == NetworkFault::Cancelled;
  ++(!fault                          ? counts.answered
     : is_cancelled                  ? counts.cancelled
     : fault == NetworkFault::Denied ? counts.denied
                                     : counts.failed);
  counts.sent_bytes += sent_bytes_;
  counts.received_bytes += received_bytes_;

  const LogLevel level = !fault || is_cancelled ? LogLevel::Info : LogLevel::Warning;
  Logger& log = egress_.context().log;
  if (!log.shows(level)) return;
  log.write(level, "request",
            {{"jobId", requester_.job_id},
             {"network", network},
             {"method", method_},
             {"origin", origin_},
             status_ == 0 ? LogField("status", "") : LogField("status", status_),
             {"code", code.empty() && fault ? code_of(*fault) : code},
             {"sentBytes", sent_bytes_},
             {"receivedBytes", received_bytes_},
             {"ms", to_milliseconds(Clock::now() - started_at_)}});
}

}  // namespace sandboxd
