#pragma once

#include <openssl/x509.h>

#include <memory>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace sandboxd::egress {

using Certificates = std::vector<std::shared_ptr<X509>>;
using TrustStore = std::shared_ptr<X509_STORE>;

// Empty on a host that has none. libcurl's own default is a path on the machine that built it.
Certificates read_host_roots();

// Made once for each network, since parsing the roots costs far more than a handshake.
Result<TrustStore> make_trust_store(const Certificates& roots, std::string_view more_as_pem);

}  // namespace sandboxd::egress
