// A client's bytes give the same messages however they are sliced. What is taken as a request is what
// Boost.JSON reads there, and every refusal is one line of JSON.

#include "policy/config/config.h"
#include "supervisor/api/execute_params.h"
#include "supervisor/jobs/input_checks.h"
#include "supervisor/transports/rpc/message.h"
#include "supervisor/transports/unix/line_reader.h"
#include "tests/fuzz/support/reference_json.h"
#include "tests/fuzz/support/target.h"

namespace sandboxd::fuzz {
namespace {

constexpr std::int64_t kLongestLine = 1024;

std::vector<Document> read_lines(const Slices& slices) {
  LineReader reader;
  std::vector<Document> lines;
  for (std::string_view slice : slices) {
    while (!slice.empty()) {
      if (auto line = reader.read(slice, kLongestLine)) lines.push_back(std::move(*line));
      require(reader.buffered_bytes() <= kLongestLine + 1);
    }
  }
  if (auto line = reader.finish()) lines.push_back(std::move(*line));
  return lines;
}

std::string describe(const std::vector<Document>& lines) {
  std::string all;
  for (const Document& line : lines) {
    // How much of a long line was read before it was refused does depend on the slices.
    all += line.is_too_long ? "too long\n" : text("{} {}\n", line.text.view(), line.fault.value_or(""));
  }
  return all;
}

void check_job(const Members& params) {
  static const Config config;
  const auto job = parse_execute_params(params, config);
  if (!job) return require(!job.error().empty());
  require(job->code.view().starts_with('"') && is_json(job->code.view()));
  for (const std::string_view json : {job->data.text.view(), job->globals.text.view(), {job->options}})
    require(json.empty() || is_json(json));
  const Limits limits = job->limits.over(config.limits);
  require(limits.timeout_ms > 0 && limits.timeout_ms <= config.ceilings.timeout_ms);
  require(limits.memory_mb > 0 && limits.memory_mb <= config.ceilings.memory_mb);
  if (const auto refusal = check_input(*job, config.input)) require(is_json(refusal->to_json().str()));
}

void check_request(const Request& request, std::string_view line) {
  check_job(request.params);
  if (request.id) require(is_json_on_one_line(rpc_message().add("id", RawJson{request.id->json}).str()));
  const auto reference = reference_value(line);
  if (!reference) return;
  const boost::json::object& sent = reference->as_object();
  require(sent.at("jsonrpc") == "2.0" && sent.at("method").as_string() == request.method);
  require(request.id ? reference_value(request.id->json) == sent.at("id") : !sent.contains("id"));
  boost::json::object params;
  for (const Member& member : request.params)
    params[member.name] = reference_value(find_member(request.params, member.name)->text.view()).value();
  const boost::json::value* sent_params = sent.if_contains("params");
  require(sent_params != nullptr && !sent_params->is_null() ? params == *sent_params : params.empty());
}

void check_line(const Document& line) {
  require(line.fault.has_value() == !is_json(line.text.view()));
  const auto message = parse_message(line, kLongestLine);
  if (const auto* malformed = std::get_if<Malformed>(&message)) {
    const std::string answer =
        error_message(malformed->id ? &*malformed->id : nullptr, malformed->code, malformed->message);
    return require(is_json_on_one_line(answer));
  }
  require(!line.fault && !line.is_too_long);
  if (const auto* response = std::get_if<Response>(&message))
    return require(is_json(response->content.text.view()));
  check_request(std::get<Request>(message), line.text.view());
}

}  // namespace

void test_input(std::string_view input) {
  const std::vector<Document> lines = read_lines({input});
  for (const Slices& slices : slicings_of(input)) require(describe(read_lines(slices)) == describe(lines));
  for (const Document& line : lines) check_line(line);
}

}  // namespace sandboxd::fuzz
