#include "clients/sandboxctl/input/code.h"

#include "base/strings.h"
#include "base/units.h"

namespace sandboxd::cli {
namespace {

// The most that an operator can allow. The daemon applies its own limit.
constexpr std::int64_t kLargestCodeFile = 64 * kMiB;

std::optional<std::string> language_in_shebang(std::string_view code) {
  if (!code.starts_with("#!")) return std::nullopt;
  for (const std::string_view word : split(code.substr(0, code.find('\n')), "/ \t\r")) {
    if (word.starts_with("python")) return "python";
    if (word == "sh" || word == "bash") return "shell";
  }
  return std::nullopt;
}

}  // namespace

Result<Code> decode_code(InputFile file, const Notify& notify) {
  auto decoded = decode_text(std::move(file), {.remedy = "save the code as UTF-8"}, notify);
  RETURN_IF_FAILED(decoded);
  Code code{std::move(decoded->name), std::move(decoded->content)};
  const std::string extension = extension_of(code.name);
  if (extension == "ts" || extension == "mts" || extension == "cts") code.language = "typescript";
  if (extension == "py") code.language = "python";
  if (extension == "sh" || extension == "bash") code.language = "shell";
  if (extension.empty()) code.language = language_in_shebang(code.text);
  // As a comment, a shebang suits every form of code and moves nothing.
  if (code.text.starts_with("#!") && !language_in_shebang(code.text) &&
      code.language.value_or("typescript") == "typescript")
    code.text.replace(0, 2, "//");
  return code;
}

Result<Code> read_code(const std::string& path, const Notify& notify) {
  auto file = read_input(path, kLargestCodeFile);
  RETURN_IF_FAILED(file);
  return decode_code(std::move(*file), notify);
}

}  // namespace sandboxd::cli
