#include "tables/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "base/strings.h"
#include "base/units.h"

namespace sandboxd {
namespace {

// What is most often mistaken for text.
constexpr auto kBinaryFormats = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PK\3\4", "a ZIP archive or an Excel workbook"},
    {"\xD0\xCF\x11\xE0", "an Office document"},
    {"\x1F\x8B", "compressed with gzip"},
});

// Nearly every file is, and then needs no detector and no copy.
bool is_utf8_text(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<int>(bytes.size()), &status);
  return status != U_INVALID_CHAR_FOUND && !bytes.contains('\0');
}

// Null if there is none. ICU's guesses among the single-byte encodings are too often wrong for a short file.
const char* detect_unicode(std::string_view bytes) {
  // What ICU gives to an encoding that the bytes merely do not rule out.
  constexpr int kNoEvidence = 15;
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<UCharsetDetector, void (*)(UCharsetDetector*)> detector(ucsdet_open(&status),
                                                                                ucsdet_close);
  ucsdet_setText(detector.get(), bytes.data(), static_cast<int>(std::min<std::size_t>(bytes.size(), kMiB)),
                 &status);
  int count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.get(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, static_cast<std::size_t>(count))) {
    const char* name = ucsdet_getName(match, &status);
    if (std::string_view(name).starts_with("UTF-") && ucsdet_getConfidence(match, &status) > kNoEvidence)
      return name;
  }
  return nullptr;
}

Result<> convert(const TextSource& source, const char* encoding, std::string_view remedy,
                 std::string& decoded) {
  using Converter = std::unique_ptr<UConverter, void (*)(UConverter*)>;
  UErrorCode status = U_ZERO_ERROR;
  const Converter from(ucnv_open(encoding, &status), ucnv_close);
  const Converter to(ucnv_open("UTF-8", &status), ucnv_close);
  if (!from || !to) return failure("{} is not a known encoding", in_quotes(encoding));
  ucnv_setToUCallBack(from.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (source.content.empty()) return {};

  std::array<UChar, kKiB> pivot;
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::array<char, 16 * kKiB> chunk;
  const char* input = source.content.data();
  do {
    status = U_ZERO_ERROR;
    char* output = chunk.data();
    ucnv_convertEx(to.get(), from.get(), &output, chunk.end(), &input, source.content.end(), pivot.data(),
                   &pivot_read, &pivot_written, pivot.end(), /*reset=*/0, /*flush=*/1, &status);
    decoded.append(chunk.data(), output);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  if (U_SUCCESS(status)) return {};
  // The last lines before the fault are still in the pivot.
  for (const UChar unit : std::span(pivot_read, pivot_written))
    decoded += unit < ' ' ? static_cast<char>(unit) : '?';
  return failure("{}: the text is not valid {}; {}", source.place(line_at(decoded, decoded.size())), encoding,
                 remedy);
}

// Shows the first word that is not ASCII, by which a reader can tell whether the encoding is right.
void report_guess(const TextSource& source, std::string_view decoded, std::string_view remedy,
                  const Notify& notify) {
  constexpr std::string_view kBreaks = " \t\r\n,;\"'";
  const std::size_t at =
      std::ranges::find_if(decoded, [](char byte) { return (byte & 0x80) != 0; }) - decoded.begin();
  const std::size_t begin = decoded.find_last_of(kBreaks, at) + 1;
  notify(text("{}: not UTF-8, so read as Windows-1252; if {} looks wrong, {}",
              source.place(line_at(decoded, at)),
              in_quotes(decoded.substr(begin, decoded.find_first_of(kBreaks, at) - begin)), remedy));
}

std::string_view without_marks(std::string_view text) {
  constexpr std::string_view kMark = "\uFEFF";
  while (text.starts_with(kMark)) text.remove_prefix(kMark.size());
  return text;
}

}  // namespace

Result<std::string_view> decode_text(const TextSource& source, const EncodingChoice& choice,
                                     const Notify& notify, std::string& storage) {
  const std::string_view bytes = source.content;
  if (!choice.name) {
    for (const auto& [signature, format] : kBinaryFormats) {
      if (bytes.starts_with(signature)) return failure("{} is not text: it is {}", source.subject(), format);
    }
    if (is_utf8_text(bytes)) return without_marks(bytes);
  }

  UErrorCode status = U_ZERO_ERROR;
  constexpr std::size_t kLongestMark = 4;
  const char* encoding = ucnv_detectUnicodeSignature(
      bytes.data(), static_cast<int>(std::min(bytes.size(), kLongestMark)), nullptr, &status);
  if (encoding == nullptr) encoding = choice.name ? choice.name->c_str() : detect_unicode(bytes);
  if (encoding == nullptr && bytes.contains('\0'))
    return failure("{} is not text: it holds binary data", source.subject());
  RETURN_IF_FAILED(convert(source, encoding != nullptr ? encoding : "windows-1252", choice.remedy, storage));
  if (encoding == nullptr) report_guess(source, storage, choice.remedy, notify);
  return without_marks(storage);
}

}  // namespace sandboxd
