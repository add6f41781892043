#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "ipc/template_messages.h"

namespace sandboxd {

struct ProfileFile {
  std::string name;
  std::string path;
  std::unique_ptr<char[]> bytes;
  std::size_t size = 0;
};

// What a profile is made of, as bytes that nothing has looked into yet.
struct ProfileFiles {
  std::vector<ProfileFile> libraries;
  std::vector<ProfileFile> warmups;

  // Must come before confinement, which leaves the template no files.
  static Result<ProfileFiles> read(const TemplateArguments& arguments);
};

}  // namespace sandboxd
