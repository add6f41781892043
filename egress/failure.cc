#include "egress/failure.h"

#include <openssl/x509.h>

#include <cerrno>

namespace sandboxd::egress {
namespace {

long info_of(CURL* transfer, CURLINFO what) {
  long value = 0;
  ::curl_easy_getinfo(transfer, what, &value);
  return value;
}

Failure explain_certificate(long verdict) {
  const char* reason = ::X509_verify_cert_error_string(verdict);
  switch (verdict) {
    // libcurl checks the name by itself, before it asks for OpenSSL's verdict.
    case X509_V_OK:
    case X509_V_ERR_UNSPECIFIED:
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
      return {NetworkFault::CertificateForOtherName, "the certificate is for another host"};
    case X509_V_ERR_CERT_HAS_EXPIRED: return {NetworkFault::CertificateExpired, reason};
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT: return {NetworkFault::CertificateSelfSigned, reason};
    default: return {NetworkFault::CertificateUntrusted, reason};
  }
}

Failure explain_result(CURL* transfer, CURLcode result) {
  if (const long status = info_of(transfer, CURLINFO_HTTP_CONNECTCODE); status >= 300)
    return {NetworkFault::Proxy, text("the proxy answered with status {}", status)};
  switch (result) {
    case CURLE_COULDNT_CONNECT:
      if (info_of(transfer, CURLINFO_OS_ERRNO) == ECONNREFUSED)
        return {NetworkFault::Refused, "connection refused"};
      return {NetworkFault::Unreachable, "no connection could be made"};
    case CURLE_OPERATION_TIMEDOUT:
      return {NetworkFault::ConnectTimeout, "no connection within egress.connect_timeout"};
    case CURLE_PEER_FAILED_VERIFICATION:
      return explain_certificate(info_of(transfer, CURLINFO_SSL_VERIFYRESULT));
    case CURLE_SSL_CONNECT_ERROR: return {NetworkFault::Tls, "the TLS handshake failed"};
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2_STREAM: return {NetworkFault::Reset, "the connection was reset"};
    // libcurl looks a name up only to replace a connection.
    case CURLE_ABORTED_BY_CALLBACK:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE: return {NetworkFault::Closed, "other side closed"};
    case CURLE_TOO_LARGE: return head_too_large();
    case CURLE_OUT_OF_MEMORY: return {NetworkFault::OutOfRoom, "the broker is at egress.max_memory"};
    case CURLE_UNSUPPORTED_PROTOCOL: return {NetworkFault::BadResponse, "the answer is not HTTP"};
    default: return {NetworkFault::BadResponse, ::curl_easy_strerror(result)};
  }
}

}  // namespace

Failure head_too_large() {
  return {NetworkFault::HeadTooLarge,
          text("the headers are larger than {}", format_size(kLargestResponseHead))};
}

Failure explain(CURL* transfer, CURLcode result, const Origin& origin) {
  Failure found = explain_result(transfer, result);
  found.message += text(" ({})", origin.str());
  return found;
}

}  // namespace sandboxd::egress
