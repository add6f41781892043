#include "supervisor/api/tools/search.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.h"
#include "supervisor/api/tools/notation.h"

namespace sandboxd {
namespace {

constexpr std::size_t kMostTerms = 24;
constexpr std::size_t kLongestInputText = 2000;
constexpr std::size_t kShortestPrefix = 4;

// What a word counts for in each place, and where it only begins with the term.
constexpr float kInName = 4;
constexpr float kInDescription = 1;
constexpr float kInInput = 0.5;
constexpr float kAsPrefix = 0.5;
// BM25's usual k1 and b.
constexpr double kSaturation = 1.2;
constexpr double kLengthBias = 0.75;

constexpr auto kStopWords =
    std::to_array<std::string_view>({"a", "an", "and", "by", "for", "from", "i", "in", "is", "it", "me", "my",
                                     "of", "on", "or", "the", "to", "with"});

bool is_capital(char character) {
  return character >= 'A' && character <= 'Z';
}

bool is_small(char character) {
  return character >= 'a' && character <= 'z';
}

bool is_beyond_ascii(char character) {
  return static_cast<unsigned char>(character) >= 0x80;
}

// Makes the English forms of a word alike: "create", "creates" and "creating" are all "creat".
std::string stem(std::string_view word) {
  const auto drop = [&word](std::string_view ending) {
    const bool has_it = word.size() >= ending.size() + 3 && word.ends_with(ending);
    if (has_it) word.remove_suffix(ending.size());
    return has_it;
  };
  if (drop("ies")) return std::string(word) + 'y';
  if (!word.ends_with("ss")) drop("s");
  if (!drop("ing") && !drop("ed")) drop("e");
  return std::string(word);
}

// "listPullRequests", "list_pull_requests" and "List pull requests" have the same words.
std::vector<std::string> words_of(std::string_view written) {
  std::string spaced;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const char here = written[at];
    if (at > 0 && is_capital(here) && is_small(written[at - 1])) spaced += ' ';
    const bool is_in_word =
        is_capital(here) || is_small(here) || is_beyond_ascii(here) || (here >= '0' && here <= '9');
    spaced += is_in_word ? here : ' ';
  }
  std::string folded;
  icu::UnicodeString::fromUTF8(spaced).foldCase().toUTF8String(folded);
  std::vector<std::string> words;
  for (const std::string_view word : split(folded, " ")) {
    if (!std::ranges::contains(kStopWords, word)) words.push_back(stem(word));
  }
  return words;
}

float likeness(const std::string& word, const std::string& term) {
  if (word == term) return 1;
  // Some scripts put no spaces between words.
  if (is_beyond_ascii(term.front())) return word.contains(term) ? kAsPrefix : 0;
  return term.size() >= kShortestPrefix && word.starts_with(term) ? kAsPrefix : 0;
}

void gather_text(const Shape& shape, std::string& gathered) {
  if (gathered.size() > kLongestInputText) return;
  gathered += text(" {} {}", shape.note, shape.text);
  for (const Shape& part : shape.parts) gather_text(part, gathered);
  for (const Shape::Field& field : shape.fields) gather_text(field.shape, (gathered += ' ') += field.name);
}

}  // namespace

ToolSearch::ToolSearch(std::string_view query) {
  for (std::string& word : words_of(query)) {
    if (terms_.size() < kMostTerms && !std::ranges::contains(terms_, word)) terms_.push_back(std::move(word));
  }
  tools_with_.resize(terms_.size());
  whole_words_.emplace(trim(query));
  for (const std::string_view word : split(query, " \t\r\n,;()[]\"'`")) {
    whole_words_.emplace(word);
    if (constexpr std::string_view kGlobal = "tools."; word.starts_with(kGlobal))
      whole_words_.emplace(word.substr(kGlobal.size()));
  }
}

void ToolSearch::add(const ToolEntry& entry) {
  if (!names_.insert(entry.name).second) return;
  const TypedTool tool({entry.name, entry.description, entry.input_schema});
  std::string input;
  if (tool.input) gather_text(tool.input->root, input);

  // In a sentence, a plain word such as "search" is not meant as a name.
  const bool may_be_named = terms_.size() <= 1 || !std::ranges::all_of(entry.name, is_small);
  Match match{entry, may_be_named && whole_words_.contains(entry.name), 0, std::vector<float>(terms_.size())};
  for (const auto& [written, weight] : {std::pair{tool.name, kInName},
                                        {join(tool.description, " "), kInDescription},
                                        {std::string(utf8_prefix(input, kLongestInputText)), kInInput}}) {
    for (const std::string& word : words_of(written)) {
      match.length += weight;
      for (std::size_t at = 0; at < terms_.size(); ++at)
        match.frequencies[at] += weight * likeness(word, terms_[at]);
    }
  }
  total_length_ += match.length;
  bool has_a_term = false;
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    if (match.frequencies[at] == 0) continue;
    has_a_term = true;
    ++tools_with_[at];
  }
  if (has_a_term || match.is_named) matches_.push_back(std::move(match));
}

std::vector<ToolEntry> ToolSearch::best(std::size_t most) const {
  const auto tools = static_cast<double>(names_.size());
  std::vector<double> rarities;
  rarities.reserve(terms_.size());
  for (const double with : tools_with_)
    rarities.push_back(std::log(1 + ((tools - with + 0.5) / (with + 0.5))));

  // The least of these is the best.
  std::vector<std::tuple<bool, double, std::size_t>> ranks;
  ranks.reserve(matches_.size());
  for (const Match& match : matches_) {
    const double relative_length = match.length * tools / std::max(total_length_, 1.0);
    const double damping = kSaturation * (1 - kLengthBias + (kLengthBias * relative_length));
    double score = 0;
    for (std::size_t at = 0; at < terms_.size(); ++at)
      score += rarities[at] * match.frequencies[at] / (match.frequencies[at] + damping);
    ranks.emplace_back(!match.is_named, -score, ranks.size());
  }
  const auto end = ranks.begin() + static_cast<std::ptrdiff_t>(std::min(most, ranks.size()));
  std::ranges::partial_sort(ranks, end);
  std::vector<ToolEntry> entries;
  for (auto rank = ranks.begin(); rank != end; ++rank) entries.push_back(matches_[std::get<2>(*rank)].entry);
  return entries;
}

}  // namespace sandboxd
