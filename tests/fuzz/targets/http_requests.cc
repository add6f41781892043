// An HTTP peer's bytes give the same requests however they are sliced, the parser holds a bounded part of
// them, and no job gets through without a token.

#include <algorithm>

#include "policy/config/config.h"
#include "supervisor/api/execute_params.h"
#include "supervisor/transports/http/routes.h"
#include "supervisor/transports/http/upgrade.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

using namespace http;

constexpr std::int64_t kLargestBody = 1024;

std::string describe(const Response& refusal) {
  require(refusal.status >= 400 && is_json(refusal.body.str()));
  const std::string head = head_of(refusal, Afterwards::Close);
  require(head.find("\r\n\r\n") == head.size() - 4);
  return text("refused with {}", refusal.status);
}

std::string describe(const RequestHead& head) {
  static const Config config{.http = {.allowed_origins = {"https://listed.example"}},
                             .input = {.max_request_bytes = kLargestBody}};
  const auto for_stranger = route(head, {}, config);
  require(!for_stranger || for_stranger == Route::Liveness || for_stranger == Route::Health);
  const auto for_scraper = route(head, {.may_read_metrics = true}, config);
  require(for_scraper != Route::Execute && for_scraper != Route::Rpc);
  const auto found = route(head, {Caller::over_http(), true}, config);
  require(found != Route::Rpc ||
          (!head.has_body && (!head.origin || head.origin == config.http.allowed_origins[0])));
  return text("{} {} {} {} {}; ", head.method, head.target, bearer_token_of(head), head.keeps_alive,
              found ? std::to_string(std::to_underlying(*found)) : describe(found.error()));
}

// The first request, as far as it has come.
std::string read_request(const Slices& slices, std::int64_t max_header_bytes) {
  static const Config config;
  DocumentBuilder body;
  RequestParser parser(max_header_bytes, [&](std::string_view slice) { body.append(slice, kLargestBody); });
  std::string unread;
  std::string found;
  for (const std::string_view slice : slices) {
    unread += slice;
    auto progress = parser.read(unread);
    if (progress == RequestParser::Progress::HasHead) {
      found = describe(parser.head());
      progress = parser.read(unread);
    }
    if (!progress) return found + describe(progress.error());
    if (progress == RequestParser::Progress::IsDone) {
      const Document whole = body.finish();
      if (const auto refusal = check_job_body(whole, Caller::over_http()))
        return text("{}{} {}", found, whole.text.view(), describe(*refusal));
      const auto job = parse_execute_params(whole.members, config);
      require(!job || (is_json(whole.text.view()) && job->tools.empty() && !job->session));
      return text("{}{} {}", found, whole.text.view(), job ? "a job" : job.error());
    }
    require(std::ssize(unread) <= max_header_bytes);
  }
  return found;
}

}  // namespace

void test_input(std::string_view input) {
  const std::int64_t roomy = std::ssize(input) + 1;
  const std::string whole = read_request({input}, roomy);
  for (const Slices& slices : slicings_of(input)) {
    require(read_request(slices, roomy) == whole);
    read_request(slices, 128);
  }
}

}  // namespace sandboxd::fuzz
