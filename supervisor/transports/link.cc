#include "supervisor/transports/link.h"

#include "base/units.h"

namespace sandboxd {

Link::Link(EventLoop& loop, Descriptor socket, Reader& reader, std::optional<Tls> tls, Callback on_hangup)
    : reader_(&reader), tls_(std::move(tls)), next_slice_(loop, [this] { on_sent(); }) {
  stream_.emplace(loop, std::move(socket),
                  Stream::Handlers{.on_bytes = [this](std::string_view bytes) { on_bytes(bytes); },
                                   .on_end = [this] { reader_->on_end(); },
                                   .on_hangup = std::move(on_hangup),
                                   .on_sent = [this] { on_sent(); }});
}

void Link::close() {
  stream_.reset();
  next_slice_.cancel();
  unencrypted_.clear();
}

void Link::resume_reading() {
  if (stream_) stream_->resume_reading();
}

void Link::pause_reading() {
  if (stream_) stream_->pause_reading();
}

void Link::write(std::span<const SharedText> pieces) {
  if (!stream_) return;
  if (!tls_) return stream_->write(pieces);
  for (const SharedText& piece : pieces) {
    if (piece.size() > 0) unencrypted_.push_back(piece.kept());
    unencrypted_bytes_ += piece.size();
  }
  if (!next_slice_.is_set()) encrypt_slice();
}

void Link::shut_down_writing() {
  if (!stream_) return;
  if (tls_) {
    tls_->shut_down();
    flush_tls();
  }
  stream_->shut_down_writing();
}

void Link::shut_down_reading() {
  if (stream_) stream_->shut_down_reading();
}

void Link::on_bytes(std::string_view bytes) {
  if (drops_input_) return;
  if (!tls_) return reader_->on_bytes(bytes);
  const auto text = tls_->decrypt(bytes);
  drops_input_ = !text || tls_->has_peer_shut_down();
  if (tls_->was_sent_plain_http()) {
    tls_.reset();
    return reader_->on_plain_http();
  }
  flush_tls();
  if (text && !text->empty()) reader_->on_bytes(*text);
  if (drops_input_ && stream_) reader_->on_end();
}

void Link::on_sent() {
  if (tls_) encrypt_slice();
  reader_->on_sent();
}

void Link::encrypt_slice() {
  constexpr std::size_t kSliceBytes = 128 * kKiB;
  if (stream_->unsent_bytes() > 0) return;
  std::string slice;
  while (!unencrypted_.empty() && slice.size() < kSliceBytes) {
    SharedText& first = unencrypted_.front();
    const std::string_view taken = first.view().substr(0, kSliceBytes - slice.size());
    slice += taken;
    first = first.slice(first.view().substr(taken.size()));
    if (first.size() == 0) unencrypted_.pop_front();
  }
  unencrypted_bytes_ -= slice.size();
  tls_->encrypt(slice);
  flush_tls();
  if (!unencrypted_.empty() && stream_->unsent_bytes() == 0) next_slice_.set(Clock::duration());
}

void Link::flush_tls() {
  if (std::string bytes = tls_->take_output(); !bytes.empty()) stream_->write({SharedText(std::move(bytes))});
}

}  // namespace sandboxd
