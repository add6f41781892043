#include "supervisor/transports/unix/line_reader.h"

#include "base/strings.h"

namespace sandboxd {

std::optional<Document> LineReader::read(std::string_view& bytes, std::int64_t limit) {
  const std::size_t line_break = bytes.find('\n');
  const bool ends_line = line_break != std::string_view::npos;
  const std::string_view piece = bytes.substr(0, line_break);
  bytes.remove_prefix(piece.size() + (ends_line ? 1 : 0));
  if (std::exchange(is_dropping_, is_dropping_ && !ends_line)) return std::nullopt;
  if (!line_.append(piece, limit)) {
    is_dropping_ = !ends_line;
    return line_.finish();
  }
  return ends_line ? finish() : std::nullopt;
}

std::optional<Document> LineReader::finish() {
  Document line = line_.finish();
  if (line.fault && trim(line.text.view()).empty()) return std::nullopt;
  return line;
}

}  // namespace sandboxd
