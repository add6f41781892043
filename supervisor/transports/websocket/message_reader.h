#pragma once

#include <optional>
#include <utility>

#include "ipc/websocket/websocket.h"
#include "supervisor/api/document.h"

namespace sandboxd::websocket {

// Gathers the pieces of a WebSocket's messages into one Document each.
class MessageReader {
 public:
  // A message that passes `limit` is given at once, marked as too long, and the rest of it is dropped as it
  // comes.
  std::optional<Document> add(const WebSocket::Piece& piece, std::int64_t limit) {
    if (std::exchange(is_dropping_, is_dropping_ && !piece.ends_message)) return std::nullopt;
    const bool fits = piece.bytes.empty() || message_.append(piece.bytes, limit);
    is_dropping_ = !fits && !piece.ends_message;
    if (fits && !piece.ends_message) return std::nullopt;
    return message_.finish();
  }

  std::size_t buffered_bytes() const { return message_.size(); }

 private:
  DocumentBuilder message_;
  bool is_dropping_ = false;
};

}  // namespace sandboxd::websocket
