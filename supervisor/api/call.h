#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ipc/json/writer.h"
#include "supervisor/api/document.h"
#include "supervisor/api/peer.h"
#include "supervisor/model/outcome.h"

namespace sandboxd {

// One request in flight. It may be copied and kept, and is answered once, at any time. An answer to a
// notification, or on a connection that has closed, goes nowhere.
class Call {
 public:
  Call(Peer& peer, std::optional<RequestId> id)
      : peer_(peer.weak_from_this()), id_(std::move(id)), caller_(peer.caller()) {}

  const Caller& caller() const { return caller_; }
  const std::optional<RequestId>& id() const { return id_; }
  // Null once it has gone.
  std::shared_ptr<Peer> peer() const { return peer_.lock(); }

  // The result is `members`, after `ok: true`.
  void succeed(const JsonObject& members) const;
  // The same for one member, whose JSON is not copied.
  void succeed(std::string_view name, const SharedText& json) const;
  // The result is `{ok: false, error}`.
  void fail(const Error& error) const;
  void answer(const Outcome& outcome) const;
  // A JSON-RPC error, for params that are malformed.
  void reject(std::string_view message) const;

  // Rejects the call if `checked` failed, and says whether it did.
  template <typename T>
  bool rejects(const Result<T>& checked) const {
    if (!checked) reject(checked.error());
    return !checked;
  }

 private:
  void send(const SplitText& result, std::optional<ErrorCode> error = {}) const;

  std::weak_ptr<Peer> peer_;
  std::optional<RequestId> id_;
  Caller caller_;
};

enum class Access : std::uint8_t { Anyone, Administrators };

struct Method {
  Access access;
  std::function<void(const Call&, const Members& params)> handle;
};

Method without_params(Access access, std::function<void(const Call&)> handle);

using Methods = std::map<std::string, Method, std::less<>>;

// How every transport runs a method: the handler gets the call only if the caller has access.
void invoke(const Methods::value_type& method, const Call& call, const Members& params);

}  // namespace sandboxd
