#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace sandboxd::cli {

// Makes lines of bytes that arrive in pieces, and looks at each byte once.
class LineBuffer {
 public:
  void append(std::string_view bytes) { bytes_ += bytes; }

  // The next whole line, without its "\n". It is valid until the next call of either function.
  std::optional<std::string_view> take() {
    const std::size_t end = bytes_.find('\n', searched_);
    if (end == std::string::npos) {
      bytes_.erase(0, std::exchange(taken_, 0));
      searched_ = bytes_.size();
      return std::nullopt;
    }
    const std::string_view line = std::string_view(bytes_).substr(taken_, end - taken_);
    taken_ = searched_ = end + 1;
    return line;
  }

  // How many bytes have not been taken.
  std::size_t size() const { return bytes_.size() - taken_; }

 private:
  std::string bytes_;
  // Where the next line starts, and how far it is known to have no end.
  std::size_t taken_ = 0;
  std::size_t searched_ = 0;
};

}  // namespace sandboxd::cli
