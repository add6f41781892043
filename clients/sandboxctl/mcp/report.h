#pragma once

#include "clients/sandboxctl/daemon/notebook.h"
#include "clients/sandboxctl/mcp/attachments.h"

// What a model is told of a call, as the `result` of `tools/call`.
namespace sandboxd::cli {

struct ReportTerms {
  // The protocol's.
  std::string version;
  // The value or error, the log and text files together take at most this. Notes come on top, and are short.
  std::size_t cap = 0;
  std::string code;
  bool is_shell = false;
  std::vector<std::string> collect;
  // The handle of the call's session, where the model has to name one.
  std::string session;
};

JsonObject report_answer(const Attempt<std::string>& answer, const ReportTerms& terms, Loss loss,
                         Attachments& attachments);

// For the answer of `tools.search`.
JsonObject report_search(const Attempt<std::string>& answer);

JsonObject report_bad_arguments(std::string_view reason, std::string_view version);

}  // namespace sandboxd::cli
