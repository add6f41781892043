#include "egress/transfer.h"

#include <openssl/ssl.h>

#include <algorithm>

#include "base/strings.h"
#include "policy/network/network.h"

namespace sandboxd::egress {
namespace {

constexpr long kReadBytes = 128 * kKiB;
// Servers close idle connections sooner or later, and a body that is streamed cannot be sent again.
constexpr long kLongestIdleSeconds = 30;

template <typename List>
void append(List& list, const std::string& line) {
  curl_slist* longer = ::curl_slist_append(list.get(), line.c_str());
  if (longer == nullptr) throw std::bad_alloc();
  if (!list) list.reset(longer);
}

bool is_idempotent(std::string_view method) {
  return std::ranges::contains(std::to_array<std::string_view>({"GET", "HEAD", "OPTIONS", "PUT", "DELETE"}),
                               method);
}

Transfer& transfer_at(void* self) {
  return *static_cast<Transfer*>(self);
}

}  // namespace

Transfer::Transfer(std::shared_ptr<ConnectionPool> pool, OwnAddresses& own, OutboundRequest request,
                   const BrokerHeader& start, std::string body)
    : pool_(std::move(pool)),
      own_(own),
      request_(std::move(request)),
      needs_listed_address_(start.needs_listed_address != 0),
      upload_(std::move(body)),
      is_upload_whole_(start.is_last != 0),
      is_upload_ending_(is_upload_whole_) {}

Transfer& Transfer::of(CURL* handle) {
  void* self = nullptr;
  ::curl_easy_getinfo(handle, CURLINFO_PRIVATE, &self);
  return transfer_at(self);
}

template <typename T>
void Transfer::set(CURLoption option, T value) {
  if (::curl_easy_setopt(handle_.get(), option, value) != CURLE_OK) was_option_refused_ = true;
}

void Transfer::connect(const Resolver::Answer& first_hop_addresses) {
  if (!first_hop_addresses) return fail(first_hop_addresses.error());
  if (request_.url.origin.is_https && !settings().trust)
    return fail(
        {NetworkFault::Tls, text("networks.{}.ca_file {}", settings().name, settings().trust.error())});
  handle_.reset(::curl_easy_init());
  set_destination(*first_hop_addresses);
  set_request();
  set_callbacks();
  // Several of them are guards.
  if (was_option_refused_) return fail({NetworkFault::OutOfRoom, "libcurl refused an option"});
  pool_->add(handle_.get());
}

// libcurl resolves nothing, follows no redirect and keeps no cookie.
void Transfer::set_destination(const std::vector<IpAddress>& addresses) {
  set(CURLOPT_URL, request_.url.str().c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  const auto& proxy = settings().proxy;
  set(CURLOPT_PROXY, proxy ? proxy->str().c_str() : "");
  set(CURLOPT_PROXYPORT, proxy ? long{proxy->port} : 0L);
  set(CURLOPT_NOPROXY, "");
  set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  if (const Origin& hop = first_hop(); !IpAddress::parse(hop.host)) {
    std::vector<std::string> hosts(addresses.size());
    std::ranges::transform(addresses, hosts.begin(), &IpAddress::as_host);
    // The plus lets the entry expire.
    append(addresses_, text("+{}:{}:{}", hop.host, hop.port, join(hosts, ",")));
    set(CURLOPT_RESOLVE, addresses_.get());
    // If it connects again after that, it must not start a thread to look the name up.
    set(CURLOPT_RESOLVER_START_FUNCTION, +[](void*, void*, void*) { return 1; });
  }
  set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  set(CURLOPT_CONNECTTIMEOUT_MS, settings().connect_timeout_ms);
  set(CURLOPT_MAXAGE_CONN, kLongestIdleSeconds);
  set(CURLOPT_NOSIGNAL, 1L);
}

void Transfer::set_request() {
  if (request_.body_bytes || !is_upload_whole_) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_INFILESIZE_LARGE, curl_off_t{request_.body_bytes.value_or(-1)});
  }
  if (request_.method == "HEAD") set(CURLOPT_NOBODY, 1L);
  set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  // To libcurl "name:" removes a header of its own, and "name;" is an empty one.
  append(headers_, "Expect:");
  append(headers_, "Accept:");
  for (const auto& [name, value] : request_.headers)
    append(headers_, value.empty() ? name + ';' : text("{}: {}", name, value));
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_HTTP_CONTENT_DECODING, 0L);
  set(CURLOPT_BUFFERSIZE, kReadBytes);
}

void Transfer::set_callbacks() {
  for (const CURLoption data :
       {CURLOPT_PRIVATE, CURLOPT_OPENSOCKETDATA, CURLOPT_PREREQDATA, CURLOPT_SSL_CTX_DATA, CURLOPT_HEADERDATA,
        CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA})
    set(data, this);
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* self, curlsocktype, curl_sockaddr* address) {
        return transfer_at(self).open_socket(*address);
      });
  set(
      CURLOPT_PREREQFUNCTION, +[](void* self, char* address, char*, int, int) {
        return transfer_at(self).may_send(IpAddress::parse(address)) ? CURL_PREREQFUNC_OK
                                                                     : CURL_PREREQFUNC_ABORT;
      });
  set(
      CURLOPT_SSL_CTX_FUNCTION, +[](CURL*, void* context, void* self) {
        ::SSL_CTX_set1_cert_store(static_cast<SSL_CTX*>(context), transfer_at(self).settings().trust->get());
        return CURLE_OK;
      });
  set(
      CURLOPT_HEADERFUNCTION, +[](char* line, std::size_t, std::size_t size, void* self) {
        return transfer_at(self).take_header({line, size});
      });
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t size, void* self) {
        return transfer_at(self).take_body({bytes, size});
      });
  set(
      CURLOPT_READFUNCTION, +[](char* buffer, std::size_t, std::size_t size, void* self) {
        return transfer_at(self).give_body({buffer, size});
      });
  // libcurl starts again when a kept connection turns out to be closed.
  set(
      CURLOPT_SEEKFUNCTION, +[](void* self, curl_off_t offset, int from) {
        if (!transfer_at(self).is_upload_whole_ || offset != 0 || from != SEEK_SET)
          return CURL_SEEKFUNC_CANTSEEK;
        transfer_at(self).uploaded_ = 0;
        return CURL_SEEKFUNC_OK;
      });
}

bool Transfer::may_dial(const std::optional<IpAddress>& address) {
  // The operator named it, and no other address is ever dialled. But it would see a secret sent without TLS.
  if (settings().proxy && !needs_listed_address_) return true;
  const auto& own = own_.current();
  if (!own || !address) {
    refusal_ = {NetworkFault::Unreachable, "the address could not be checked"};
    return false;
  }
  const auto what = AddressPolicy{settings().allow_private, *own, needs_listed_address_}.refusal_of(*address);
  if (what)
    refusal_ = {NetworkFault::Denied, describe_refused_address(settings().name, first_hop().host, *what)};
  return !what;
}

// On every connection, and so on one that was kept from an earlier request too.
bool Transfer::may_send(const std::optional<IpAddress>& address) {
  // When a kept connection closes without an answer, libcurl tries another. The server may have acted
  // already.
  if (was_sent_ && !is_idempotent(request_.method)) {
    failure_ = explain(handle_.get(), CURLE_GOT_NOTHING, request_.url.origin);
    return false;
  }
  if (!may_dial(address)) return false;
  was_sent_ = true;
  return true;
}

curl_socket_t Transfer::open_socket(const curl_sockaddr& address) {
  if (!may_dial(IpAddress::of(&address.addr))) return CURL_SOCKET_BAD;
  has_dialled_ = true;
  return ::socket(address.family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_TCP);
}

// Informational responses and trailers are dropped, but count towards the cap.
std::size_t Transfer::take_header(std::string_view line) {
  header_bytes_ += line.size();
  if (header_bytes_ > kLargestResponseHead) {
    failure_ = head_too_large();
    return CURL_WRITEFUNC_ERROR;
  }
  if (has_whole_head_) return line.size();
  head_ += line;
  if (line != "\r\n" && line != "\n") return line.size();
  long status = 0;
  ::curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  status_ = static_cast<std::uint32_t>(status);
  has_whole_head_ = status >= 200;
  if (!has_whole_head_) head_.clear();
  return line.size();
}

std::size_t Transfer::take_body(std::string_view bytes) {
  // After a 101, which was never asked for.
  if (!has_whole_head_) return CURL_WRITEFUNC_ERROR;
  if (download_.size() + bytes.size() > kLargestBodyPiece) {
    paused_since_ = Clock::now();
    return CURL_WRITEFUNC_PAUSE;
  }
  download_ += bytes;
  return bytes.size();
}

std::size_t Transfer::give_body(std::span<char> buffer) {
  const std::size_t given = upload_.copy(buffer.data(), buffer.size(), uploaded_);
  uploaded_ += given;
  if (given > 0 || is_upload_ending_) return given;
  is_upload_paused_ = true;
  return CURL_READFUNC_PAUSE;
}

void Transfer::write(std::string body, bool is_last) {
  upload_ = std::move(body);
  uploaded_ = 0;
  is_upload_ending_ = is_last;
  owes_written_ = !is_last;
  if (std::exchange(is_upload_paused_, false)) resume();
}

void Transfer::resume() {
  if (!handle_) return;
  const int still_paused = (paused_since_ ? CURLPAUSE_RECV : 0) | (is_upload_paused_ ? CURLPAUSE_SEND : 0);
  if (const CURLcode result = ::curl_easy_pause(handle_.get(), still_paused); result != CURLE_OK) end(result);
}

void Transfer::end(CURLcode result) {
  if (failure_) return fail(*failure_);
  const bool is_refused =
      result == CURLE_ABORTED_BY_CALLBACK || (result != CURLE_OK && !has_dialled_ && !has_whole_head_);
  if (refusal_ && is_refused) return fail(*refusal_);
  if (result == CURLE_OK && !has_whole_head_) result = CURLE_GOT_NOTHING;
  // What libcurl held back would be lost, and the body would pass for whole.
  if (result == CURLE_OK && paused_since_) result = CURLE_PARTIAL_FILE;
  if (result != CURLE_OK) return fail(explain(handle_.get(), result, request_.url.origin));
  disconnect();
}

void Transfer::fail(Failure failure) {
  // Otherwise what has arrived is delivered first.
  if (failure.fault == NetworkFault::OutOfRoom) std::string().swap(download_);
  std::string().swap(upload_);
  uploaded_ = 0;
  failure_ = std::move(failure);
  disconnect();
}

void Transfer::disconnect() {
  if (handle_) {
    // If it has ended, its connection is already back in the pool. If not, the rest of the body is on its
    // way.
    set(CURLOPT_FORBID_REUSE, 1L);
    pool_->remove(handle_.get());
  }
  handle_.reset();
  has_ended_ = true;
}

bool Transfer::report(const Send& send) {
  if (owes_written_ && uploaded_ == upload_.size()) {
    owes_written_ = false;
    send({.kind = BrokerMessageKind::Written}, {});
  }
  if (!is_piece_wanted_) return true;
  const bool has_content = has_whole_head_ && (!head_.empty() || !download_.empty());
  if (failure_ && !has_content) {
    send({.kind = BrokerMessageKind::Failed, .fault = failure_->fault, .was_never_sent = !was_sent_},
         {failure_->message});
    return false;
  }
  if (!has_content && !has_ended_) return true;
  const bool is_last = has_ended_ && !failure_;
  send_piece(send, is_last);
  return !is_last;
}

void Transfer::send_piece(const Send& send, bool is_last) {
  const ResponsePart part{status_, static_cast<std::uint32_t>(head_.size()), is_last};
  send({.kind = BrokerMessageKind::Piece}, {bytes_of(part), head_, download_});
  head_ = {};
  download_.clear();
  is_piece_wanted_ = false;
  if (std::exchange(paused_since_, std::nullopt)) resume();
}

}  // namespace sandboxd::egress
