#include "supervisor/workspace/disk/arranging.h"

#include <fcntl.h>

#include <algorithm>
#include <cstdio>

#include "base/strings.h"

namespace sandboxd {
namespace {

FileResult<Place> locate_to_change(const Folder& folder, const std::string& path) {
  RETURN_IF_FAILED(check_path(path));
  RETURN_IF_FAILED(folder.check_is_writable());
  return locate(folder.root(), path);
}

}  // namespace

FileResult<> make_folder(Folder& folder, const std::string& path) {
  auto place = locate_to_change(folder, path);
  RETURN_IF_FAILED(place);
  place->wants_folder = false;
  if (place->status()) return file_failure(EEXIST);
  const Tally growth{0, 1};
  RETURN_IF_FAILED(folder.check_depth(place->folder.get(), 1));
  RETURN_IF_FAILED(folder.check_room(growth));
  RETURN_IF_FAILED(checked(::mkdirat(place->folder.get(), place->name.c_str(), folder.folder_mode())));
  folder.record(growth);
  return {};
}

FileResult<std::string> make_missing_folders(Folder& folder, const std::string& path, const Tally& content) {
  RETURN_IF_FAILED(check_path(path));
  const std::vector<std::string_view> steps = split(path, "/");
  const auto is_name = [](std::string_view step) { return step != "." && step != ".."; };
  std::string first_made;
  Descriptor above;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    folder.checkpoint()(0);
    const std::string so_far(path.data(), step->end());
    auto present = open_beneath(folder.root(), so_far, O_PATH | O_DIRECTORY);
    if (present) {
      above = std::move(*present);
      continue;
    }
    if (failed_with(present, ENOTDIR) && step + 1 == steps.end() && content.entries == 0)
      return file_failure(EEXIST);
    if (!failed_with(present, ENOENT)) return std::unexpected(present.error());
    if (first_made.empty()) {
      const std::int64_t entries = std::count_if(step, steps.end(), is_name) + content.entries;
      RETURN_IF_FAILED(folder.check_is_writable());
      RETURN_IF_FAILED(folder.check_depth(above ? above.get() : folder.root(), static_cast<int>(entries)));
      RETURN_IF_FAILED(folder.check_room({content.bytes, entries}));
      first_made = so_far;
    }
    RETURN_IF_FAILED(make_folder(folder, so_far));
  }
  return first_made;
}

FileResult<> move_entry(Folder& folder, const std::string& from, const std::string& to) {
  const auto source = locate_to_change(folder, from);
  RETURN_IF_FAILED(source);
  const auto target = locate_to_change(folder, to);
  RETURN_IF_FAILED(target);
  const auto moved = source->status();
  RETURN_IF_FAILED(moved);
  const bool is_folder = S_ISDIR(moved->st_mode);
  if (target->wants_folder && !is_folder) return file_failure(ENOTDIR);
  const auto depth_of = [&](const Place& place) {
    return depth_beneath(folder.root(), place.folder.get(), kDeepestEntry);
  };
  if (depth_of(*target) > depth_of(*source)) {
    const int height =
        is_folder ? measure_tree(source->folder.get(), source->name, folder.checkpoint()).height : 0;
    RETURN_IF_FAILED(folder.check_depth(target->folder.get(), 1 + height));
  }
  const auto replaced = target->status();
  RETURN_IF_FAILED(checked(
      ::renameat(source->folder.get(), source->name.c_str(), target->folder.get(), target->name.c_str())));
  if (replaced && replaced->st_ino != moved->st_ino) folder.record(-Tally::of(*replaced));
  return {};
}

FileResult<> remove_entry(Folder& folder, const std::string& path, Removal removal) {
  const auto place = locate_to_change(folder, path);
  RETURN_IF_FAILED(place);
  const auto status = place->status();
  RETURN_IF_FAILED(status);
  if (place->name == ".")
    return file_failure(EINVAL, "A path that ends in \".\" or \"..\" cannot be removed.");
  if (removal == Removal::Tree) {
    Tally removed;
    auto done = remove_tree(place->folder.get(), place->name, removed, folder.checkpoint());
    folder.record(-removed);
    return done;
  }
  const int flags = removal == Removal::EmptyFolder ? AT_REMOVEDIR : 0;
  RETURN_IF_FAILED(checked(::unlinkat(place->folder.get(), place->name.c_str(), flags)));
  folder.record(-Tally::of(*status));
  return {};
}

}  // namespace sandboxd
