#pragma once

#include <optional>

#include "supervisor/api/document.h"

namespace sandboxd {

// Cuts a client's bytes into one Document a line. Blank lines are passed over.
class LineReader {
 public:
  // Consumes `bytes` up to the end of one line. A line that passes `limit` is given at once, marked as too
  // long, and the rest of it is dropped as it comes.
  std::optional<Document> read(std::string_view& bytes, std::int64_t limit);

  // At the end of input: a last line that had no line break.
  std::optional<Document> finish();

  std::size_t buffered_bytes() const { return line_.size(); }

 private:
  DocumentBuilder line_;
  bool is_dropping_ = false;
};

}  // namespace sandboxd
