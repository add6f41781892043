#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "ipc/json/writer.h"
#include "supervisor/model/outcome.h"
#include "supervisor/transports/rpc/message.h"

namespace sandboxd {

class Connection;

// One request in flight. It may be copied and kept, and is answered once, at any time. An answer to a
// notification, or on a connection that has closed, goes nowhere.
class Call {
 public:
  Call(std::weak_ptr<Connection> connection, std::optional<RequestId> id, Principal peer)
      : connection_(std::move(connection)), id_(std::move(id)), peer_(peer) {}

  const Principal& peer() const { return peer_; }
  const std::optional<RequestId>& id() const { return id_; }
  // Null once it has closed.
  std::shared_ptr<Connection> connection() const { return connection_.lock(); }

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
  void send(std::initializer_list<SharedText> line) const;

  std::weak_ptr<Connection> connection_;
  std::optional<RequestId> id_;
  Principal peer_;
};

enum class Access : std::uint8_t { Anyone, Administrators };

struct Method {
  Access access;
  std::function<void(const Call&, const Members& params)> handle;
};

Method without_params(Access access, std::function<void(const Call&)> handle);

using Methods = std::map<std::string, Method, std::less<>>;

}  // namespace sandboxd
