#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "ipc/json/writer.h"

namespace sandboxd::cli {

// A file that came out of a job, or bytes in its value.
struct Attachment {
  std::string uri;
  std::string path;
  std::string_view media_type;
  std::string bytes;
  bool is_text = false;
  // It is whole, and of a type that models can see.
  bool is_image = false;

  std::string base64() const;
  // As an embedded resource and `resources/read` have it.
  JsonObject contents() const;
};

// The latest attachments, for `resources/read` and for a later call's `files`.
class Attachments {
 public:
  // What these give is valid until the next `add`. Bytes that have no name get `stem`, and an extension.
  const Attachment& add_file(std::string path, std::string bytes);
  const Attachment& add_bytes(std::string_view stem, std::string bytes);
  const Attachment* find(std::string_view uri) const;

 private:
  std::deque<Attachment> kept_;
  std::size_t bytes_ = 0;
};

}  // namespace sandboxd::cli
