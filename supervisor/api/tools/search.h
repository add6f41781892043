#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "supervisor/api/tools/entries.h"

namespace sandboxd {

// Ranks tools for one query, with BM25 over the words of their names, descriptions and inputs.
class ToolSearch {
 public:
  explicit ToolSearch(std::string_view query);

  // Of two with one name, the first counts.
  void add(const ToolEntry& entry);

  std::size_t match_count() const { return matches_.size(); }
  // Best first. A tool whose whole name is in the query comes before all others.
  std::vector<ToolEntry> best(std::size_t most) const;

 private:
  struct Match {
    ToolEntry entry;
    bool is_named;
    double length;
    // For each term, weighted by where it was found.
    std::vector<float> frequencies;
  };

  std::vector<std::string> terms_;
  std::set<std::string, std::less<>> whole_words_;
  // For each term, how many tools have it.
  std::vector<double> tools_with_;
  std::set<std::string> names_;
  double total_length_ = 0;
  std::vector<Match> matches_;
};

}  // namespace sandboxd
