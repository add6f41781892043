#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "supervisor/io/shared_text.h"

namespace sandboxd {

// One text in pieces. What is large is shared and never copied, so neither growing it nor passing it on can
// stall the loop.
class SplitText {
 public:
  SplitText() = default;
  template <typename... Parts>
    requires(sizeof...(Parts) > 1)
  SplitText(const Parts&... parts) {
    (add(parts), ...);
  }

  // Copies it.
  SplitText& add(std::string_view text);
  SplitText& add(const SharedText& text);
  SplitText& add(const SplitText& other);

  std::size_t size() const { return shared_bytes_ + tail_.size(); }
  // The last is borrowed from this object.
  std::vector<SharedText> pieces() const;
  // A copy of the whole.
  std::string str() const;

 private:
  void share_tail();

  std::vector<SharedText> shared_;
  std::size_t shared_bytes_ = 0;
  std::string tail_;
};

}  // namespace sandboxd
