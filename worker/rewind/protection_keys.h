#pragma once

#include <cstdint>

namespace sandboxd {

// The register that says which protection keys are open. V8 keeps code behind one, and a signal handler
// starts with it closed. Where the processor has no keys, these do nothing.
class ProtectionKeys {
 public:
  ProtectionKeys();

  void open_all() const { write(0); }
  // As they were when this was made.
  void restore() const { write(original_); }

 private:
  void write(std::uint32_t rights) const;

  bool is_supported_;
  std::uint32_t original_ = 0;
};

}  // namespace sandboxd
