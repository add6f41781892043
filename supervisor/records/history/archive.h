#pragma once

#include <deque>
#include <string>
#include <vector>

#include "supervisor/records/history/store.h"

namespace sandboxd::history {

// The file, and the entries that it has not taken yet. It rides out whatever is wrong with the file.
// Each call may block.
class Archive {
 public:
  // While the file cannot be written, older entries than these are lost.
  static constexpr std::size_t kMostUnwritten = 50'000;

  struct Health {
    // Why the file cannot be written, or empty.
    std::string trouble;
    // What became of a damaged file, for as long as it lies there; or empty.
    std::string damage;

    std::vector<std::string> warnings() const;
    bool operator==(const Health&) const = default;
  };

  explicit Archive(const std::string& folder) : store_(folder) {}

  void add(Entry entry);
  void write(const Config::History& bounds);

  // Newest first, written or not. The error says why the file's part is missing.
  Result<> scan(const Scope& scope, const Visitor& visit);

  const Health& health() const { return health_; }
  // How many entries were lost since the last call.
  std::size_t take_lost_count() { return std::exchange(lost_, 0); }

 private:
  Stored<> set_aside(const StoreFault& damage);

  Store store_;
  std::deque<Entry> unwritten_;
  std::size_t lost_ = 0;
  Health health_;
  std::string damaged_file_;
};

}  // namespace sandboxd::history
