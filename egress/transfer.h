#pragma once

#include <memory>
#include <string>

#include "egress/connection_pool.h"
#include "egress/failure.h"
#include "egress/own_addresses.h"
#include "egress/resolver.h"
#include "ipc/broker_messages.h"
#include "policy/network/request.h"

namespace sandboxd::egress {

// One request and its response. It holds about one piece of each body, and pauses libcurl until the
// supervisor brings or asks for the next.
class Transfer {
 public:
  using Send = std::function<void(BrokerHeader, std::initializer_list<std::string_view> text)>;

  // `start` is the header of its Start message, and `body` what came with that.
  Transfer(std::shared_ptr<ConnectionPool> pool, OwnAddresses& own, OutboundRequest request,
           const BrokerHeader& start, std::string body);
  Transfer(const Transfer&) = delete;
  ~Transfer() { disconnect(); }

  // Tells tenants apart, and means nothing else.
  std::string tenant;

  static Transfer& of(CURL* handle);

  // The server, or the network's proxy.
  const Origin& first_hop() const { return settings().proxy ? *settings().proxy : request_.url.origin; }
  void connect(const Resolver::Answer& first_hop_addresses);

  bool is_connected() const { return handle_ != nullptr; }
  void write(std::string body, bool is_last);
  void ask_for_piece() { is_piece_wanted_ = true; }
  void end(CURLcode result);
  void fail(Failure failure);

  // Sends what the supervisor has asked for and is there. False once that was the last message.
  bool report(const Send& send);

  // Since when the server has been held back, with the buffers of libcurl and TLS full.
  std::optional<Clock::time_point> unread_since() const {
    return handle_ && !is_piece_wanted_ ? paused_since_ : std::nullopt;
  }

 private:
  const NetworkSettings& settings() const { return pool_->settings(); }
  template <typename T>
  void set(CURLoption option, T value);
  void set_destination(const std::vector<IpAddress>& addresses);
  void set_request();
  void set_callbacks();
  bool may_dial(const std::optional<IpAddress>& address);
  bool may_send(const std::optional<IpAddress>& address);
  void resume();
  void disconnect();
  void send_piece(const Send& send, bool is_last);

  curl_socket_t open_socket(const curl_sockaddr& address);
  std::size_t take_header(std::string_view line);
  std::size_t take_body(std::string_view bytes);
  std::size_t give_body(std::span<char> buffer);

  using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

  std::shared_ptr<ConnectionPool> pool_;
  OwnAddresses& own_;
  OutboundRequest request_;
  bool needs_listed_address_;
  List headers_{nullptr, ::curl_slist_free_all};
  List addresses_{nullptr, ::curl_slist_free_all};
  // Null before the name is resolved, and after the end.
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{nullptr, ::curl_easy_cleanup};
  bool was_option_refused_ = false;
  std::optional<Failure> refusal_;
  bool has_dialled_ = false;
  bool was_sent_ = false;

  std::string upload_;
  std::size_t uploaded_ = 0;
  bool is_upload_whole_;
  bool is_upload_ending_;
  bool owes_written_ = false;
  bool is_upload_paused_ = false;

  std::uint32_t status_ = 0;
  std::string head_;
  std::size_t header_bytes_ = 0;
  bool has_whole_head_ = false;
  std::string download_;
  std::optional<Clock::time_point> paused_since_;
  bool is_piece_wanted_ = true;
  bool has_ended_ = false;
  std::optional<Failure> failure_;
};

}  // namespace sandboxd::egress
