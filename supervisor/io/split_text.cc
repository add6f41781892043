#include "supervisor/io/split_text.h"

#include <utility>

#include "base/units.h"

namespace sandboxd {
namespace {

// Less than this is cheaper to copy than to keep track of.
constexpr std::size_t kSmallestShared = 4 * kKiB;
constexpr std::size_t kLongestTail = 64 * kKiB;

}  // namespace

SplitText& SplitText::add(std::string_view text) {
  tail_ += text;
  if (tail_.size() >= kLongestTail) share_tail();
  return *this;
}

SplitText& SplitText::add(const SharedText& text) {
  if (text.size() < kSmallestShared) return add(text.view());
  share_tail();
  shared_.push_back(text.kept());
  shared_bytes_ += text.size();
  return *this;
}

SplitText& SplitText::add(const SplitText& other) {
  for (const SharedText& piece : other.shared_) add(piece);
  return add(other.tail_);
}

void SplitText::share_tail() {
  if (tail_.empty()) return;
  shared_bytes_ += tail_.size();
  // Buffers are counted by their size, so none may hold much more.
  tail_.shrink_to_fit();
  shared_.emplace_back(std::exchange(tail_, {}));
}

std::vector<SharedText> SplitText::pieces() const {
  std::vector<SharedText> all = shared_;
  all.push_back(SharedText::borrow(tail_));
  return all;
}

std::string SplitText::str() const {
  std::string whole;
  for (const SharedText& piece : shared_) whole += piece.view();
  return whole += tail_;
}

}  // namespace sandboxd
