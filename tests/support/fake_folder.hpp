#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "pipeline/storage/folder.hpp"
#include "tests/support/random.hpp"

namespace tidemark::test {

// Thrown from inside an operation: the process ends there.
struct Crash : std::exception {};

// A folder in memory that is as unkind as a real one may be. A power cut keeps, drops or garbles
// each write that was not synced, and keeps or drops each change of name.
class FakeFolder final : public Folder {
 public:
  explicit FakeFolder(std::uint64_t seed = 0) : random_(seed) {}

  std::unique_ptr<File> open(const std::string& name) override;
  std::unique_ptr<File> create(const std::string& name, Caching caching) override;
  void rename(const std::string& from, const std::string& to) override;
  void remove(const std::string& name) override;
  void sync() override;
  std::map<std::string, std::uint64_t> list(std::string_view prefix) override;
  std::uint64_t free_bytes() override { return room_bytes.value_or(capacity_bytes()); }
  std::uint64_t capacity_bytes() override { return std::uint64_t{1} << 40; }

  void kill_process();
  void cut_power();

  [[nodiscard]] std::string contents(const std::string& name) const {
    return names_.at(name)->cache;
  }
  void overwrite(const std::string& name, const std::string& bytes);

  // The operation that crashes, counted from now. If it is a file's sync, that may fail first.
  std::optional<std::size_t> operations_left;
  std::optional<std::uint64_t> room_bytes;
  // Syncs of files whose names start so do nothing. "." is the folder.
  std::optional<std::string> ignored_sync;

 private:
  struct Change {
    std::uint64_t offset;
    std::optional<std::string> bytes;  // Nothing cuts the file at the offset.
  };
  struct Inode {
    std::string cache;
    std::string disk;
    std::vector<Change> unsynced;
    Caching caching = Caching::usual;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;
  class FakeFile;

  static void apply(const Change& change, std::string& bytes);
  void count_operation();
  void change_names(const std::function<void(Names&)>& change);
  void settle_by_chance(Inode& inode);

  Random random_;
  Names names_;
  Names synced_names_;
  std::vector<std::function<void(Names&)>> unsynced_names_;
};

}  // namespace tidemark::test
