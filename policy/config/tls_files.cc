#include "policy/config/tls_files.h"

#include "policy/config/ascii_file.h"

namespace sandboxd {

Result<std::optional<TlsContext>> read_tls_files(const Config::Http& config) {
  if (config.listen.empty() || config.tls_cert.empty()) return std::nullopt;
  const auto chain = read_ascii_file(config.tls_cert, kMiB);
  if (!chain) return failure("http.tls_cert: {}", chain.error());
  const auto key = read_ascii_file(config.tls_key, kMiB);
  if (!key) return failure("http.tls_key: {}", key.error());
  auto context = TlsContext::for_server(*chain, *key);
  if (!context) return failure("http.tls_cert and http.tls_key: {}", context.error());
  return std::move(*context);
}

}  // namespace sandboxd
