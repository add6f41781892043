// The first line is a rule, and the rest a request's head. What is accepted survives being written out,
// libcurl reads the same origin in it, and a path that a rule matches stays beneath the rule's once it is
// resolved.

#include <curl/curl.h>

#include <filesystem>
#include <memory>

#include "policy/network/network.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

void compare_with_libcurl(const Url& url) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(::curl_url(), ::curl_url_cleanup);
  // What it refuses is never sent.
  if (::curl_url_set(parsed.get(), CURLUPART_URL, url.str().c_str(), CURLU_PATH_AS_IS) != CURLUE_OK) return;
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    ::curl_url_get(parsed.get(), which, &value, CURLU_DEFAULT_PORT);
    const std::unique_ptr<char, void (*)(void*)> owner(value, ::curl_free);
    return std::string(value != nullptr ? value : "");
  };
  require(part(CURLUPART_USER).empty());
  require(Origin::parse(text("{}://{}:{}", part(CURLUPART_SCHEME), part(CURLUPART_HOST),
                             part(CURLUPART_PORT))) == url.origin);
}

}  // namespace

void test_input(std::string_view input) {
  const std::size_t line_end = input.find('\n');
  const std::string_view first = input.substr(0, line_end);
  if (const auto range = IpRange::parse(first))
    require(range->contains(range->first) &&
            IpRange::parse(range->str()).transform(&IpRange::str) == range->str());
  const auto rule = AllowRule::parse(first);
  if (rule) require(AllowRule::parse(rule->str()).transform(&AllowRule::str) == rule->str());

  const auto request = OutboundRequest::parse(input.substr(line_end + 1));
  if (!request) return;
  require(OutboundRequest::parse(request->str()) == *request);
  require(!request->str().contains('\r') && !request->str().contains('\0'));
  compare_with_libcurl(request->url);
  if (!rule || !rule->origin || !rule->matches(request->method, request->url)) return;
  require(text(".{}", request->url.origin.host).ends_with('.' + rule->origin->host));
  const auto resolved = [](const std::string& path) {
    return std::filesystem::path(path + '/').lexically_normal().string();
  };
  require(rule->path == "/" || resolved(request->url.path).starts_with(resolved(rule->path)));
}

}  // namespace sandboxd::fuzz
