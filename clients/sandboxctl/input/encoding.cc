#include "clients/sandboxctl/input/encoding.h"

#include <iconv.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/strings.h"
#include "base/units.h"

namespace sandboxd::cli {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  const char* name;
};

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";

// UTF-32LE's mark starts with UTF-16LE's, so it comes first.
constexpr auto kByteOrderMarks = std::to_array<Signature>({{kUtf8Mark, "UTF-8"},
                                                           {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                           {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                           {"\xFF\xFE", "UTF-16LE"},
                                                           {"\xFE\xFF", "UTF-16BE"}});

// What is most often mistaken for text.
constexpr auto kBinaryFormats = std::to_array<Signature>({{"PK\3\4", "a ZIP archive or an Excel workbook"},
                                                          {"\xD0\xCF\x11\xE0", "an Office document"},
                                                          {"\x1F\x8B", "compressed with gzip"}});

const char* match(std::span<const Signature> signatures, std::string_view bytes) {
  const auto found = std::ranges::find_if(signatures, [&](auto it) { return bytes.starts_with(it.bytes); });
  return found == signatures.end() ? nullptr : found->name;
}

// UTF-16 without a mark shows itself by the zero half of each ASCII character.
const char* unmarked_utf16(std::string_view bytes) {
  bytes = bytes.substr(0, 4 * kKiB);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < bytes.size(); ++at) zeros[at % 2] += bytes[at] == '\0' ? 1 : 0;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  if (more * 8 <= bytes.size() || fewer * 4 > more) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

struct Utf8Survey {
  std::optional<std::size_t> first_fault;
  std::size_t faults = 0;
  std::size_t wide_characters = 0;
};

Utf8Survey survey_utf8(std::string_view bytes) {
  Utf8Survey survey;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const std::size_t valid = simdutf::validate_utf8_with_errors(&bytes[at], bytes.size() - at).count;
    survey.wide_characters +=
        std::ranges::count_if(bytes.substr(at, valid), [](unsigned char byte) { return byte >= 0xC0; });
    at += valid;
    if (at < bytes.size() && survey.faults++ == 0) survey.first_fault = at;
  }
  return survey;
}

Result<InputFile> convert(InputFile& file, const std::string& encoding, std::string_view remedy) {
  const iconv_t opened = ::iconv_open("UTF-8", encoding.c_str());
  if (opened == reinterpret_cast<iconv_t>(-1))
    return failure("{} is not a known encoding", in_quotes(encoding));
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, ::iconv_close);

  std::string decoded;
  char* input = file.content.data();
  std::size_t unread = file.content.size();
  std::array<char, 64 * kKiB> chunk;
  for (bool ended = false; !ended;) {
    // The last call has no input, and gives what the converter held back.
    ended = unread == 0;
    char* output = chunk.data();
    std::size_t room = chunk.size();
    const std::size_t converted = ::iconv(opened, ended ? nullptr : &input, &unread, &output, &room);
    const bool failed = converted == static_cast<std::size_t>(-1) && errno != E2BIG;
    decoded.append(chunk.data(), output);
    if (failed) {
      return failure("{}:{}: the text is not valid {}; {}", file.name, line_at(decoded, decoded.size()),
                     encoding, remedy);
    }
  }
  while (decoded.starts_with(kUtf8Mark)) decoded.erase(0, kUtf8Mark.size());
  return InputFile{file.name, std::move(decoded)};
}

// The word around `offset`, by which a reader can tell whether the encoding is right.
std::string_view word_at(std::string_view text, std::size_t offset) {
  constexpr std::string_view kBreaks = " \t\r\n,;\"'";
  const std::size_t begin = text.find_last_of(kBreaks, offset) + 1;
  return text.substr(begin, text.find_first_of(kBreaks, offset) - begin);
}

}  // namespace

Result<InputFile> decode_text(InputFile file, const EncodingChoice& choice, const Notify& notify) {
  const std::string_view bytes = file.content;
  if (const char* marked = match(kByteOrderMarks, bytes)) return convert(file, marked, "the file is damaged");
  if (choice.name) return convert(file, *choice.name, choice.remedy);
  if (const char* format = match(kBinaryFormats, bytes)) {
    return failure("{} is not text: it is {}", file.name, format);
  }
  if (const char* wide = unmarked_utf16(bytes)) return convert(file, wide, choice.remedy);

  const Utf8Survey survey = survey_utf8(bytes);
  if (!survey.first_fault) return file;
  if (bytes.contains('\0')) return failure("{} is not text: it holds binary data", file.name);
  const std::size_t line = line_at(bytes, *survey.first_fault);
  // Windows-1252 hardly ever forms a UTF-8 character by chance.
  constexpr std::size_t kFaultsForEachChance = 100;
  if (survey.wide_characters * kFaultsForEachChance > survey.faults) {
    return failure("{}:{}: byte 0x{:02x} is not UTF-8, though other text in the file is; {}", file.name, line,
                   static_cast<unsigned char>(bytes[*survey.first_fault]), choice.remedy);
  }
  auto decoded = convert(file, "Windows-1252", choice.remedy);
  RETURN_IF_FAILED(decoded);
  notify(text("{}:{}: not UTF-8, so read as Windows-1252; if {} looks wrong, {}", file.name, line,
              in_quotes(word_at(decoded->content, *survey.first_fault)), choice.remedy));
  return decoded;
}

}  // namespace sandboxd::cli
