#include <sys/inotify.h>

#include <thread>

#include "tests/unit/workspace/scratch.h"

namespace sandboxd::test {
namespace {

// What each operation that follows links says of `path`.
std::vector<std::string> try_everything(Scratch& scratch, const std::string& path) {
  Folder& folder = scratch.folder;
  return {code_of(scratch.read(path)),
          code_of(describe_entry(folder, path, LastLink::Follow)),
          code_of(list_entries(folder, path)),
          code_of(check_access(folder, path, R_OK)),
          scratch.write(path, "x"),
          scratch.write(path, "x", IfPresent::Append),
          code_of(write_with_folders(folder, path + "/a/b", "x", IfPresent::Replace)),
          code_of(copy_content(folder, path, "copy", IfPresent::Replace)),
          code_of(copy_content(folder, "mine", path, IfPresent::Replace)),
          code_of(make_missing_folders(folder, path + "/new")),
          code_of(make_folder(folder, path + "/new")),
          code_of(move_entry(folder, path + "/secret", "taken")),
          code_of(move_entry(folder, "mine", path + "/given")),
          code_of(remove_entry(folder, path + "/secret", Removal::File)),
          code_of(remove_entry(folder, path + "/secret", Removal::Tree))};
}

}  // namespace

TEST_CASE("no dots, absolute path or link leads out of a workspace") {
  Scratch scratch;
  scratch.disk.write("in/mine", "");
  scratch.link("../out", "relative");
  scratch.link("../out/secret", "to_file");
  scratch.link("../out/new", "dangling");
  scratch.link(scratch.disk / "out", "absolute");
  scratch.link("relative", "chain");
  scratch.link(".", "here");
  for (const std::string& path : std::vector<std::string>{
           "..", "../out", "../in/mine", "none/../../out", scratch.disk / "out", "relative",
           "relative/secret", "to_file", "dangling", "absolute", "chain", "here/..", "here/../out"}) {
    CAPTURE(path);
    for (const std::string& code : try_everything(scratch, path)) CHECK(code == "EACCES");
  }
  for (const char* path : {".", "here/.", "./"})
    CHECK(code_of(remove_entry(scratch.folder, path, Removal::Tree)) == "EINVAL");
  CHECK(exists(scratch.disk / "in/mine"));
  scratch.check_outside_is_untouched();
}

TEST_CASE("removing a link, or a folder that holds one, leaves its target") {
  Scratch scratch;
  scratch.disk.write("in/d/a", "");
  scratch.link("../../out", "d/link");
  scratch.link("../out", "link");
  CHECK(code_of(remove_entry(scratch.folder, "link/", Removal::Tree)) == "ENOTDIR");
  CHECK(code_of(remove_entry(scratch.folder, "link", Removal::Tree)) == "ok");
  CHECK(code_of(remove_entry(scratch.folder, "d", Removal::Tree)) == "ok");
  CHECK(list_entries(scratch.folder, ".") == "[]");
  scratch.check_outside_is_untouched();
}

TEST_CASE("a link that stays inside is followed, and a write through it keeps it") {
  Scratch scratch;
  scratch.disk.write("in/d/other", "");
  scratch.link("../target", "d/link");
  scratch.link("loop", "loop");
  CHECK(scratch.write("d/link", "one") == "ok");
  CHECK(scratch.write("d/link", "two") == "ok");
  CHECK(scratch.read("target") == "two");
  CHECK_CONTAINS(describe_entry(scratch.folder, "d/link", LastLink::Keep).value(), "symlink");
  CHECK(scratch.write("loop", "") == "ELOOP");
}

TEST_CASE("a folder that is swapped with a link meanwhile leads nowhere outside") {
  Scratch scratch;
  scratch.link("../out", "other");
  const int root = scratch.folder.root();
  ::mkdirat(root, "d", 0700);
  {
    const std::jthread swapper([root](const std::stop_token& stop) {
      while (!stop.stop_requested()) ::renameat2(root, "d", root, "other", RENAME_EXCHANGE);
    });
    for (int round = 0; round < 300; ++round) {
      scratch.write("mine", "");
      CHECK(scratch.read("d/secret") != "secret");
      scratch.write("d/secret", "x");
      try_everything(scratch, "d");
    }
  }
  scratch.check_outside_is_untouched();
}

TEST_CASE("a FIFO is refused, and is neither read nor opened for writing") {
  Scratch scratch;
  const std::string fifo = scratch.disk / "in/fifo";
  REQUIRE(::mkfifo(fifo.c_str(), 0600) == 0);
  scratch.disk.write("in/mine", "");
  // With a reader there, an open for writing would succeed.
  const Descriptor reader = must(open_file(fifo, O_RDONLY | O_NONBLOCK));
  const Descriptor watch(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  ::inotify_add_watch(watch.get(), fifo.c_str(), IN_ACCESS | IN_MODIFY | IN_CLOSE_WRITE);
  try_everything(scratch, "fifo");
  CHECK(code_of(scratch.read("fifo")) == "EACCES");
  CHECK(scratch.write("fifo", "x") == "EACCES");
  CHECK(code_of(list_entries(scratch.folder, "fifo")) == "ENOTDIR");
  std::array<char, 256> event;
  CHECK(::read(watch.get(), event.data(), event.size()) < 0);
}

TEST_CASE("a file keeps its permissions but never a set-id bit, and nothing new is world-writable") {
  Scratch scratch({.name = "persistent"});
  const auto mode_of = [&](const char* name) {
    return find_beneath(scratch.folder.root(), name, LastLink::Keep).value().status.st_mode & 07777;
  };
  for (const IfPresent how : {IfPresent::Replace, IfPresent::Append}) {
    ::chmod(scratch.disk.write("in/tool", "old").c_str(), 06750);
    CHECK(scratch.write("tool", "new", how) == "ok");
    CHECK(mode_of("tool") == 0750);
  }
  const mode_t mask = ::umask(0);
  CHECK(code_of(write_with_folders(scratch.folder, "d/new", "", IfPresent::Replace)) == "ok");
  ::umask(mask);
  CHECK(mode_of("d") == 0775);
  CHECK(mode_of("d/new") == 0664);
}

}  // namespace sandboxd::test
