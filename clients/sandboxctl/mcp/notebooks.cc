#include "clients/sandboxctl/mcp/notebooks.h"

#include <algorithm>

#include "base/os/random.h"
#include "clients/sandboxctl/mcp/tools.h"

namespace sandboxd::cli {

std::string Notebooks::open() {
  for (auto old = named_.begin(); named_.size() >= kMostHandles && old != named_.end();) {
    if (!old->notebook.is_idle()) {
      ++old;
      continue;
    }
    old->notebook.close();
    old = named_.erase(old);
  }
  return named_.emplace_back("s_" + random_hex(16), Notebook(client_, terms_)).handle;
}

Notebook* Notebooks::use(std::string_view handle) {
  const auto found = std::ranges::find(named_, handle, &Named::handle);
  if (found == named_.end()) return nullptr;
  named_.splice(named_.end(), named_, found);
  return &found->notebook;
}

void Notebooks::close_all() {
  of_connection_.close();
  for (Named& named : named_) named.notebook.close();
}

}  // namespace sandboxd::cli
