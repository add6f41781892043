#include "supervisor/api/tools/search_method.h"

#include "base/strings.h"
#include "supervisor/api/tools/catalog.h"
#include "supervisor/api/tools/search.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongestQuery = 4096;
constexpr std::int64_t kUsualMatches = 8;
constexpr std::int64_t kMostMatches = 100;

class SearchRequest {
 public:
  SearchRequest(Call call, std::string_view query, std::string_view language, std::size_t limit)
      : call_(std::move(call)), search_(query), catalog_(language), limit_(limit) {}

  void add(const ToolEntry& entry) { search_.add(entry); }

  // Declares one more match, or else answers.
  bool finish() {
    if (!best_) best_ = search_.best(limit_);
    if (declared_ < best_->size()) {
      const ToolEntry& entry = (*best_)[declared_++];
      catalog_.add(entry);
      names_.add(entry.name);
      return false;
    }
    const std::string declarations = catalog_.declarations();
    call_.succeed(JsonObject()
                      .add("matches", names_)
                      .add("total", search_.match_count())
                      .add("declarations", declarations)
                      .add("prompt", trim(catalog_.prompt(declarations) + about_the_rest())));
    return true;
  }

 private:
  std::string about_the_rest() const {
    const std::size_t rest = search_.match_count() - declared_;
    if (declared_ == 0) return "No tool matches. Try other words, or a tool's name.";
    return rest == 0 ? "" : text("{} more matched less well. Use other words to see them.", rest);
  }

  Call call_;
  ToolSearch search_;
  ToolCatalog catalog_;
  std::size_t limit_;
  std::optional<std::vector<ToolEntry>> best_;
  std::size_t declared_ = 0;
  JsonArray names_;
};

}  // namespace

void search_tools(ToolReading& reading, const Config& config, const Call& call, const Members& members) {
  Params params(members);
  const auto list = read_tool_list(params, ToolReading::kLargestList);
  if (!list) params.reject("tools is required");
  const std::string query = params.required_string("query", kLongestQuery);
  const auto limit =
      static_cast<std::size_t>(params.integer("limit", 1, kMostMatches).value_or(kUsualMatches));
  const auto profile =
      choose_profile(config.profiles, params.string("profile").value_or(""), params.language());
  if (!profile) params.reject(profile.error());
  if (call.rejects(params.finish()) || !list) return;
  const auto request =
      std::make_shared<SearchRequest>(call, query, language_of(config.profiles, *profile), limit);
  reading.read(
      call, *list,
      {[request](const ToolEntry& entry) { request->add(entry); }, [request] { return request->finish(); }});
}

}  // namespace sandboxd
