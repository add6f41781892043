#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "policy/config/config.h"

namespace sandboxd::http {

// Each includes those before it.
enum class Clearance : std::uint8_t { None, Metrics, Jobs };

// The bearer tokens that the daemon accepts.
class Tokens {
 public:
  // Fails if HTTP is on and there is no token. An error never shows a file's content.
  static Result<Tokens> load(const Config::Http& config);

  // For the value of an Authorization header. The time taken does not depend on how much of a token is right.
  Clearance clearance_of(std::string_view authorization) const;

 private:
  struct Token {
    std::string secret;
    Clearance clearance;
  };

  Result<> add_file(const std::string& path, Clearance clearance);

  std::vector<Token> tokens_;
};

}  // namespace sandboxd::http
