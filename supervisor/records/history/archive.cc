#include "supervisor/records/history/archive.h"

#include <unistd.h>

#include <ranges>

namespace sandboxd::history {

std::vector<std::string> Archive::Health::warnings() const {
  std::vector<std::string> warnings{trouble, damage};
  std::erase(warnings, "");
  return warnings;
}

void Archive::add(Entry entry) {
  unwritten_.push_back(std::move(entry));
  if (unwritten_.size() <= kMostUnwritten) return;
  unwritten_.pop_front();
  ++lost_;
}

void Archive::write(const Config::History& bounds) {
  if (!damaged_file_.empty() && ::access(damaged_file_.c_str(), F_OK) != 0) health_.damage.clear();
  const auto append = [&] { return store_.append(unwritten_, bounds); };
  Stored<> written = append();
  if (!written && written.error().is_damage) written = set_aside(written.error()).and_then(append);
  if (written) {
    unwritten_.clear();
    health_.trouble.clear();
  } else {
    health_.trouble = text("the history cannot be written to {}: {}", store_.path(), written.error().message);
  }
}

Result<> Archive::scan(const Scope& scope, const Visitor& visit) {
  for (const Entry& entry : std::views::reverse(unwritten_)) {
    if (scope.holds(entry) && !visit(entry)) return {};
  }
  const Stored<> scanned = store_.scan(scope, visit);
  if (scanned) return {};
  if (scanned.error().is_damage) std::ignore = set_aside(scanned.error());
  return failure("jobs may be missing, since {} cannot be read: {}", store_.path(), scanned.error().message);
}

Stored<> Archive::set_aside(const StoreFault& damage) {
  const auto aside = store_.set_aside();
  if (!aside) return failure("it is damaged ({}), and {}", damage.message, aside.error());
  if (aside->empty()) return {};
  damaged_file_ = *aside;
  health_.damage = text("the history was damaged ({}), and starts again; the old file is kept as {}",
                        damage.message, damaged_file_);
  return {};
}

}  // namespace sandboxd::history
