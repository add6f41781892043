#include "egress/trust.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include "base/os/files.h"
#include "ipc/broker_messages.h"

namespace sandboxd::egress {
namespace {

// Adds those before the first that is damaged, and says whether that was all.
bool parse_pem(std::string_view pem, Certificates& certificates) {
  if (pem.empty()) return true;
  const std::unique_ptr<BIO, int (*)(BIO*)> source(
      ::BIO_new_mem_buf(pem.begin(), static_cast<int>(pem.size())), ::BIO_free);
  while (X509* certificate = ::PEM_read_bio_X509(source.get(), nullptr, nullptr, nullptr))
    certificates.emplace_back(certificate, ::X509_free);
  const bool is_at_end = ERR_GET_REASON(::ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ::ERR_clear_error();
  return is_at_end;
}

}  // namespace

Certificates read_host_roots() {
  Certificates roots;
  for (const char* path : kRootFiles) {
    if (roots.empty()) parse_pem(read_file(path).value_or(""), roots);
  }
  return roots;
}

Result<TrustStore> make_trust_store(const Certificates& roots, std::string_view more_as_pem) {
  Certificates trusted = roots;
  if (!parse_pem(more_as_pem, trusted)) return failure("holds a damaged certificate");
  const TrustStore store(::X509_STORE_new(), ::X509_STORE_free);
  for (const auto& certificate : trusted) ::X509_STORE_add_cert(store.get(), certificate.get());
  // An operator may trust an intermediate, or a server's own certificate.
  ::X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);
  return store;
}

}  // namespace sandboxd::egress
