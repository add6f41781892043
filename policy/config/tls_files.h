#pragma once

#include <optional>

#include "base/tls/tls.h"
#include "policy/config/config.h"

namespace sandboxd {

// From `http.tls_cert` and `http.tls_key`. Nothing where HTTP or TLS is off.
Result<std::optional<TlsContext>> read_tls_files(const Config::Http& config);

}  // namespace sandboxd
