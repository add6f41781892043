#include "policy/config/network_files.h"

#include <algorithm>

#include "base/strings.h"
#include "policy/config/ascii_file.h"

namespace sandboxd {
namespace {

Result<std::string> read_secret(const std::string& path) {
  const auto content = read_ascii_file(path, 16 * kKiB);
  RETURN_IF_FAILED(content);
  const std::string_view value = trim(*content);
  if (value.empty()) return failure("{} is empty", printable(path));
  if (!std::ranges::all_of(value, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return failure("{} must hold the header's value on one line, in ASCII", printable(path));
  return std::string(value);
}

Result<std::string> read_certificates(const std::string& path) {
  if (path.empty()) return "";
  const auto content = read_ascii_file(path, kMiB);
  RETURN_IF_FAILED(content);
  // Only these are passed on: the file may hold a private key too.
  constexpr std::string_view kBegin = "-----BEGIN CERTIFICATE-----";
  constexpr std::string_view kEnd = "-----END CERTIFICATE-----";
  std::string certificates;
  for (std::size_t at = content->find(kBegin); at != std::string::npos; at = content->find(kBegin, at + 1)) {
    const std::size_t end = content->find(kEnd, at);
    if (end == std::string::npos) return failure("{} ends in the middle of a certificate", printable(path));
    certificates += text("{}{}\n", content->substr(at, end - at), kEnd);
    at = end;
  }
  if (!certificates.empty()) return certificates;
  return failure("{} holds no PEM certificate; `openssl x509 -inform der` converts a binary one",
                 printable(path));
}

}  // namespace

Result<NetworkFiles> read_network_files(const Config& config) {
  NetworkFiles files;
  for (const auto& [name, network] : config.networks) {
    auto certificates = read_certificates(network.ca_file);
    if (!certificates) return failure("networks.{}.ca_file: {}", name, certificates.error());
    files[name].certificates = std::move(*certificates);
    for (const auto& [key, secret] : network.secrets) {
      auto value = read_secret(secret.file);
      if (!value) return failure("networks.{}.secrets.{}.file: {}", name, key, value.error());
      files[name].secrets[key] = std::move(*value);
    }
  }
  return files;
}

}  // namespace sandboxd
