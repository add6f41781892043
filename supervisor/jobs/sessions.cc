#include "supervisor/jobs/sessions.h"

#include <algorithm>

#include "base/os/random.h"

namespace sandboxd {

std::optional<std::string> Sessions::cap_passed_by(const SessionTerms& terms) const {
  std::int64_t of_user = 0;
  std::int64_t of_tenant = 0;
  for (const auto& session : all()) {
    if (session->terms().owner.name != terms.owner.name) continue;
    ++of_user;
    if (session->terms().tenant == terms.tenant) ++of_tenant;
  }
  const Config::Sessions& caps = context_.config.sessions;
  if (caps.tenant_max_open > 0 && of_tenant >= caps.tenant_max_open)
    return text("sessions.tenant_max_open is {}", caps.tenant_max_open);
  if (caps.user_max_open > 0 && of_user >= caps.user_max_open)
    return text("sessions.user_max_open is {}", caps.user_max_open);
  if (std::ssize(open_) >= caps.max_open) return text("sessions.max_open is {}", caps.max_open);
  return std::nullopt;
}

Sessions::OrError<std::shared_ptr<Session>> Sessions::open(SessionTerms terms) {
  constexpr std::size_t kIdBytes = 16;
  if (const auto cap = cap_passed_by(terms)) {
    return std::unexpected(Error{.code = ErrorCode::TenantLimit,
                                 .message = text("Too many sessions are open: {}.", *cap),
                                 .hint = "Close each session when its conversation ends."});
  }
  const std::string id = terms.id = random_hex(kIdBytes);
  return open_[id] =
             std::make_shared<Session>(context_, std::move(terms), [this, id] { expire(*open_.at(id)); });
}

Sessions::OrError<std::shared_ptr<Session>> Sessions::find(const std::string& id, const Caller& caller,
                                                           const std::optional<std::string>& tenant) const {
  if (const auto found = open_.find(id); found != open_.end()) {
    const SessionTerms& terms = found->second->terms();
    if (terms.owner.name == caller.name && (!tenant || *tenant == terms.tenant)) return found->second;
  }
  return std::unexpected(
      Error{.code = ErrorCode::SessionNotFound,
            .message = "There is no such session: it was closed, has expired, or is another owner's.",
            .hint = "Open a new one. Sessions do not outlive the daemon."});
}

void Sessions::close(Session& session) {
  session.close();
  context_.loop.destroy_later(std::move(open_.extract(session.terms().id).mapped()));
}

// The id stays out of the log, since it is all that keeps a caller's tenants apart.
void Sessions::expire(Session& session) {
  const SessionTerms& terms = session.terms();
  context_.log.warning("a session expired, as its client leaked it",
                       {terms.owner.log_field(),
                        {"tenant", terms.tenant},
                        {"profile", terms.profile},
                        {"idleMs", terms.idle_timeout.count()}});

  close(session);
}

std::int64_t Sessions::held_bytes() const {
  std::int64_t held = 0;
  for (const auto& session : all()) held += session->held_bytes();
  return held;
}

void Sessions::hold_at_most(std::int64_t bytes) {
  if (held_bytes() <= bytes) return;
  for (const auto& session : all()) session->measure();
  std::int64_t held = held_bytes();
  while (held > std::max<std::int64_t>(bytes, 0)) {
    Session& largest = *std::ranges::max(all(), {}, &Session::held_bytes);
    context_.log.warning("an idle session lost its variables, as jobs needed pool.memory_budget",
                         {largest.terms().owner.log_field(),
                          {"tenant", largest.terms().tenant},
                          {"bytes", largest.held_bytes()}});
    held -= largest.held_bytes();
    largest.evict();
  }
}

}  // namespace sandboxd
