#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace sandboxd {

// A view that keeps its text alive, so that data and results pass through the supervisor without a copy.
class SharedText {
 public:
  SharedText() = default;
  explicit SharedText(std::string text)
      : owner_(std::make_shared<const std::string>(std::move(text))), view_(*owner_) {}

  // For text that outlives the call it is passed to. Whoever holds on to it must take kept().
  static SharedText borrow(std::string_view text) { return {nullptr, text}; }
  SharedText kept() const { return owner_ ? *this : SharedText(std::string(view_)); }

  // For text that will be held and counted by its size: a copy, if it is only a small part of what it keeps
  // alive.
  SharedText detached() const {
    constexpr std::size_t kNegligible = 4096;
    return held_bytes() > 2 * size() + kNegligible ? SharedText(std::string(view_)) : *this;
  }

  // `part` lies within this text.
  SharedText slice(std::string_view part) const { return {owner_, part}; }

  std::string_view view() const { return view_; }
  std::size_t size() const { return view_.size(); }
  // Of the whole text that it keeps alive.
  std::size_t held_bytes() const { return owner_ ? owner_->size() : 0; }

 private:
  SharedText(std::shared_ptr<const std::string> owner, std::string_view view)
      : owner_(std::move(owner)), view_(view) {}

  std::shared_ptr<const std::string> owner_;
  std::string_view view_;
};

}  // namespace sandboxd
