#include "clients/sandboxctl/mcp/attachments.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/os/random.h"
#include "clients/sandboxctl/input/file.h"

namespace sandboxd::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kMostKeptBytes = 64 * kMiB;
constexpr std::size_t kMostKept = 1000;

struct MediaType {
  std::string_view extension;
  std::string_view name;
  // How its files start and end, where that says more than a name.
  std::string_view start;
  std::string_view end;
};

// A model's provider refuses the whole conversation for one image that is not what it claims to be, so an
// image is known by its bytes alone.
constexpr auto kMediaTypes = std::to_array<MediaType>({
    {"png", "image/png", "\x89PNG\r\n\x1a\n", "IEND\xae\x42\x60\x82"},
    {"jpg", "image/jpeg", "\xff\xd8\xff", "\xff\xd9"},
    {"gif", "image/gif", "GIF8", "\0;"sv},
    {"webp", "image/webp", "RIFF"},
    {"pdf", "application/pdf", "%PDF-"},
    {"svg", "image/svg+xml"},
    {"csv", "text/csv"},
    {"html", "text/html"},
    {"md", "text/markdown"},
    {"json", "application/json"},
    {"xml", "application/xml"},
    {"zip", "application/zip"},
    {"gz", "application/gzip"},
    {"parquet", "application/vnd.apache.parquet"},
    {"docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"},
    {"pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation"},
    {"xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
});

const MediaType* type_in_content(std::string_view bytes) {
  const auto* found = std::ranges::find_if(kMediaTypes, [&](const MediaType& type) {
    return !type.start.empty() && bytes.starts_with(type.start) && bytes.ends_with(type.end);
  });
  // RIFF holds sound and film too.
  if (found == kMediaTypes.end() || (found->start == "RIFF" && bytes.find("WEBPVP8") != 8)) return nullptr;
  return found;
}

const MediaType* type_in_name(std::string_view path) {
  const auto* found = std::ranges::find(kMediaTypes, extension_of(path), &MediaType::extension);
  return found != kMediaTypes.end() && found->start.empty() ? found : nullptr;
}

bool is_plain_text(std::string_view bytes) {
  const auto is_control = [](unsigned char byte) {
    return byte < ' ' && std::isspace(byte) == 0 && byte != '\x1b';
  };
  return simdutf::validate_utf8(bytes.data(), bytes.size()) && std::ranges::none_of(bytes, is_control);
}

std::string percent_encoded(std::string_view path) {
  std::string encoded;
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded += std::isalnum(byte) != 0 || "/-._~"sv.contains(letter) ? std::string(1, letter)
                                                                     : text("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

std::string Attachment::base64() const {
  std::string digits(simdutf::base64_length_from_binary(bytes.size()), '\0');
  simdutf::binary_to_base64(bytes.data(), bytes.size(), digits.data());
  return digits;
}

JsonObject Attachment::contents() const {
  JsonObject object;
  object.add("uri", uri).add("mimeType", media_type);
  is_text ? object.add("text", bytes) : object.add("blob", base64());
  return object;
}

const Attachment& Attachments::add_file(std::string path, std::string bytes) {
  for (bytes_ += bytes.size(); !kept_.empty() && (bytes_ > kMostKeptBytes || kept_.size() >= kMostKept);) {
    bytes_ -= kept_.front().bytes.size();
    kept_.pop_front();
  }
  const MediaType* sniffed = type_in_content(bytes);
  const MediaType* type = sniffed != nullptr ? sniffed : type_in_name(path);
  Attachment& added = kept_.emplace_back();
  // It cannot be guessed, as conversations that share this server must not read each other's.
  added.uri = text("sandbox://{}/{}", random_hex(8), percent_encoded(path));
  added.path = std::move(path);
  added.is_text = sniffed == nullptr && is_plain_text(bytes);
  added.is_image = sniffed != nullptr && sniffed->name.starts_with("image/");
  added.media_type = type != nullptr ? type->name : added.is_text ? "text/plain" : "application/octet-stream";
  added.bytes = std::move(bytes);
  return added;
}

const Attachment& Attachments::add_bytes(std::string_view stem, std::string bytes) {
  const MediaType* type = type_in_content(bytes);
  return add_file(text("{}.{}", stem, type != nullptr ? type->extension : "bin"), std::move(bytes));
}

const Attachment* Attachments::find(std::string_view uri) const {
  const auto found = std::ranges::find(kept_, uri, &Attachment::uri);
  return found == kept_.end() ? nullptr : &*found;
}

}  // namespace sandboxd::cli
