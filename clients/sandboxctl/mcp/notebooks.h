#pragma once

#include <list>

#include "clients/sandboxctl/daemon/notebook.h"

namespace sandboxd::cli {

// The server's sessions, each named by a handle. A handle outlives the daemon's session, whose id stays
// secret. Keep it until the client has finished.
class Notebooks {
 public:
  // `terms` are the params of `session.open`.
  Notebooks(Client& client, std::string terms)
      : client_(client), terms_(std::move(terms)), of_connection_(client_, terms_) {}

  // The one that a client gets whose version of the protocol ties state to the connection.
  Notebook& of_connection() { return of_connection_; }

  // Gives a new handle. Past `kMostHandles`, the idle one that was used longest ago is closed.
  std::string open();
  // Null if it is unknown or closed.
  Notebook* use(std::string_view handle);

  void close_all();

 private:
  struct Named {
    std::string handle;
    Notebook notebook;
  };

  Client& client_;
  std::string terms_;
  Notebook of_connection_;
  // The one that was used last comes last.
  std::list<Named> named_;
};

}  // namespace sandboxd::cli
