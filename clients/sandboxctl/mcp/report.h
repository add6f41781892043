#pragma once

#include "clients/sandboxctl/daemon/notebook.h"

// What a model is told of a call, as the `result` of `tools/call`.
namespace sandboxd::cli {

// The value or error and the log together take at most `cap` bytes. Notes come on top, and are short.
std::string report_answer(const Attempt<std::string>& answer, std::string_view code, Loss loss,
                          std::size_t cap);

std::string report_bad_arguments(std::string_view reason);

}  // namespace sandboxd::cli
