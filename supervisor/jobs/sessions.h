#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <unordered_map>

#include "supervisor/jobs/session.h"

namespace sandboxd {

// The sessions that are open. A job keeps its own alive until it has an outcome.
class Sessions {
 public:
  template <typename T>
  using OrError = std::expected<T, Error>;

  explicit Sessions(const Context& context) : context_(context) {}

  // Gives it an id, unless a cap on the number of sessions is reached.
  OrError<std::shared_ptr<Session>> open(SessionTerms terms);

  // Another owner's session looks like none at all. A caller that names no tenant is taken to be the
  // session's.
  OrError<std::shared_ptr<Session>> find(const std::string& id, const Caller& caller,
                                         const std::optional<std::string>& tenant) const;

  // The caller ends its jobs.
  void close(Session& session);

  // Takes the workers of idle sessions, the largest first, until they hold no more than `bytes`
  // together.
  void hold_at_most(std::int64_t bytes);
  std::int64_t held_bytes() const;

  auto all() const { return std::views::values(open_); }
  std::size_t size() const { return open_.size(); }

 private:
  std::optional<std::string> cap_passed_by(const SessionTerms& terms) const;
  void expire(Session& session);

  Context context_;
  std::unordered_map<std::string, std::shared_ptr<Session>> open_;
};

}  // namespace sandboxd
