#include "worker/channel/channel.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ratio>
#include <span>

#include <v8-array-buffer.h>

#include "worker/engine/strings.h"
#include "worker/rewind/rewinder.h"

namespace sandboxd {
namespace {

// An exit status: EX_PROTOCOL of sysexits.h.
constexpr int kUnexpectedFrame = 76;

}  // namespace

void Channel::preload(std::string_view frame) {
  unread_ = {buffer_.data(), frame.copy(buffer_.data(), buffer_.size())};
}

void Channel::send_parts(FrameHeader header, std::string_view part, std::string_view text,
                         std::string_view more_text) const {
  const auto piece = [](std::string_view bytes) {
    return iovec{const_cast<char*>(bytes.begin()), bytes.size()};
  };
  std::array pieces{piece(bytes_of(header)), piece(part), piece(text), piece(more_text)};
  for (std::span<iovec> rest = pieces; !rest.empty();) {
    const ssize_t written = TEMP_FAILURE_RETRY(::writev(socket_, rest.data(), static_cast<int>(rest.size())));
    if (!is_connected()) return;
    if (written < 0) ::_exit(0);
    auto left = static_cast<std::size_t>(written);
    for (; !rest.empty() && left >= rest[0].iov_len; rest = rest.subspan(1)) left -= rest[0].iov_len;
    if (!rest.empty()) rest[0] = {static_cast<char*>(rest[0].iov_base) + left, rest[0].iov_len - left};
  }
}

std::size_t Channel::read_some(char* into, std::size_t size) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(socket_, into, size));
  if (count <= 0) ::_exit(0);
  bytes_read_ += count;
  return static_cast<std::size_t>(count);
}

void Channel::receive_bytes(char* into, std::size_t size) {
  if (kept_.empty()) return receive_ahead(into, size);
  kept_offset_ += kept_.front().copy(into, size, kept_offset_);
  if (kept_offset_ < kept_.front().size()) return;
  kept_.pop_front();
  kept_offset_ = 0;
}

void Channel::expect_reply(const FrameHeader& header) const {
  if (header.kind != FrameKind::Reply || header.job != job_) ::_exit(kUnexpectedFrame);
}

JobPart Channel::receive_job() {
  auto header = receive<FrameHeader>();
  // A reply can cross with the end of the job that it was for.
  for (; header.kind != FrameKind::Job; header = receive<FrameHeader>()) {
    expect_reply(header);
    discard(sizeof(ReplyPart) + header.text_bytes);
  }
  job_ = header.job;
  return receive<JobPart>();
}

std::variant<Channel::Reply, WakePart> Channel::receive_event() {
  const auto header = receive<FrameHeader>();
  if (is_wake(header)) return receive<WakePart>();
  expect_reply(header);
  return Reply{receive<ReplyPart>(), header.text_bytes};
}

Channel::Reply Channel::await_reply(ServiceKind service) {
  for (;;) {
    const auto header = receive<FrameHeader>(&Channel::receive_ahead);
    expect_reply(header);
    const auto part = receive<ReplyPart>(&Channel::receive_ahead);
    if (part.service == service) return {part, header.text_bytes};
    keep(header, part);
  }
}

void Channel::await_wake() {
  for (auto header = receive<FrameHeader>(&Channel::receive_ahead); !is_wake(header);
       header = receive<FrameHeader>(&Channel::receive_ahead)) {
    expect_reply(header);
    keep(header, receive<ReplyPart>(&Channel::receive_ahead));
  }
  receive<WakePart>(&Channel::receive_ahead);
}

void Channel::keep(const FrameHeader& header, const ReplyPart& part) {
  std::string& frame = kept_.emplace_back(frame_head(header.kind, header.job, part, header.text_bytes));
  const std::size_t head_bytes = frame.size();
  frame.resize(head_bytes + header.text_bytes);
  receive_ahead(frame.data() + head_bytes, header.text_bytes);
}

void Channel::receive_ahead(char* into, std::size_t size) {
  while (size > 0) {
    if (unread_.empty() && size < buffer_.size())
      unread_ = {buffer_.data(), read_some(buffer_.data(), buffer_.size())};
    const std::size_t taken = unread_.empty() ? read_some(into, size) : unread_.copy(into, size);
    unread_.remove_prefix(std::min(taken, unread_.size()));
    into += taken;
    size -= taken;
  }
}

v8::Local<v8::String> Channel::receive_text(v8::Isolate* isolate, std::size_t size) {
  if (kept_.empty() && size <= unread_.size()) {
    const v8::Local<v8::String> text = to_js(isolate, unread_.substr(0, size));
    unread_.remove_prefix(size);
    return text;
  }
  auto bytes = std::make_unique_for_overwrite<char[]>(size);
  receive_bytes(bytes.get(), size);
  return adopt_text(isolate, std::move(bytes), size);
}

v8::Local<v8::Value> Channel::receive_buffer(v8::Isolate* isolate, std::size_t size) {
  v8::Local<v8::ArrayBuffer> buffer;
  if (!v8::ArrayBuffer::MaybeNew(isolate, size, v8::BackingStoreInitializationMode::kUninitialized)
           .ToLocal(&buffer)) {
    discard(size);
    return v8::Undefined(isolate);
  }
  receive_bytes(static_cast<char*>(buffer->Data()), size);
  return buffer;
}

void Channel::discard(std::size_t size) {
  for (std::array<char, 4 * kKiB> ignored; size > 0; size -= std::min(size, ignored.size())) {
    receive_bytes(ignored.data(), std::min(size, ignored.size()));
  }
}

bool Channel::has_input() const {
  if (!kept_.empty() || !unread_.empty()) return true;
  const timespec no_time{};
  pollfd watched{.fd = socket_, .events = POLLIN};
  return ::ppoll(&watched, 1, &no_time, nullptr) > 0;
}

void Channel::wait_for_end() {
  for (std::array<char, 256> ignored;;) read_some(ignored.data(), ignored.size());
}

Usage measure_usage(std::int64_t heap_bytes) {
  rusage used{};
  ::getrusage(RUSAGE_SELF, &used);
  const auto microseconds = [](timeval time) { return time.tv_sec * std::micro::den + time.tv_usec; };
  return {microseconds(used.ru_utime) + microseconds(used.ru_stime), Rewinder::peak_rss_kb(used), heap_bytes};
}

}  // namespace sandboxd
