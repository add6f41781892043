#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "supervisor/api/document.h"

namespace sandboxd {

// Reads a request's params by name. A missing one and a null one are alike. The first fault is kept for
// finish(), so that a method reads as a plain list of what it takes.
class Params {
 public:
  explicit Params(const Members& members) : members_(members) {}

  // Of any size, and null too. Null if it is missing.
  const JsonText* raw(std::string_view name);

  // Nothing if it is missing. Its text must be short enough to take apart without stalling the loop.
  std::optional<std::string_view> token(std::string_view name);

  std::optional<std::string> string(std::string_view name, std::size_t longest = 256);
  std::string required_string(std::string_view name, std::size_t longest = 256);
  std::optional<std::string> one_of(std::string_view name, std::initializer_list<std::string_view> choices);
  std::optional<bool> boolean(std::string_view name);
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t minimum, std::int64_t maximum);
  // `language`, or empty.
  std::string language();
  RequestedLimits limits(const Limits& ceilings);

  void reject(std::string message);

  // Call it after reading every param: one that was never asked for is a fault too.
  Result<> finish() const;

 private:
  const Members& members_;
  std::vector<std::string_view> known_;
  std::optional<std::string> fault_;
};

}  // namespace sandboxd
