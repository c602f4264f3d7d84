#include "tests/support/fake_folder.hpp"

#include <algorithm>
#include <utility>

namespace tidemark::test {

class FakeFolder::FakeFile final : public File {
 public:
  FakeFile(FakeFolder& folder, std::string name)
      : folder_(folder), name_(std::move(name)), inode_(folder.names_.at(name_)) {}

  std::string read(std::uint64_t offset, std::size_t size) override {
    return offset < inode_->cache.size() ? inode_->cache.substr(offset, size) : "";
  }

  bool write(std::uint64_t offset, std::span<const std::string_view> parts) override {
    folder_.count_operation();
    std::string bytes;
    for (const auto part : parts) bytes += part;
    const std::uint64_t growth = offset + bytes.size() - std::min(offset + bytes.size(), size());
    const std::uint64_t granted = std::min(growth, folder_.free_bytes());
    if (folder_.room_bytes) *folder_.room_bytes -= granted;
    bytes.resize(bytes.size() - std::min(bytes.size(), growth - granted));
    change({offset, bytes});
    return granted == growth;
  }

  void truncate(std::uint64_t size) override {
    folder_.count_operation();
    change({size, std::nullopt});
  }

  void sync() override {
    // After a failed sync the cache still shows the data, and no later sync will write it.
    if (folder_.operations_left == 0U && folder_.random_.one_in(2))
      folder_.settle_by_chance(*inode_);
    folder_.count_operation();
    if (folder_.ignored_sync && name_.starts_with(*folder_.ignored_sync)) return;
    for (const Change& change : std::exchange(inode_->unsynced, {})) apply(change, inode_->disk);
  }

  void drop_cache() override {
    if (inode_->unsynced.empty()) inode_->cache = inode_->disk;
  }

  std::uint64_t size() override { return inode_->cache.size(); }

 private:
  void change(Change change) {
    apply(change, inode_->cache);
    inode_->unsynced.push_back(std::move(change));
  }

  FakeFolder& folder_;
  std::string name_;
  std::shared_ptr<Inode> inode_;
};

std::unique_ptr<File> FakeFolder::open(const std::string& name) {
  return names_.contains(name) ? std::make_unique<FakeFile>(*this, name) : nullptr;
}

std::unique_ptr<File> FakeFolder::create(const std::string& name, Caching caching) {
  if (!names_.contains(name)) {
    if (free_bytes() == 0) return nullptr;
    change_names([name, inode = std::make_shared<Inode>()](Names& names) { names[name] = inode; });
  }
  names_[name]->caching = caching;
  auto file = open(name);
  file->truncate(0);
  return file;
}

void FakeFolder::rename(const std::string& from, const std::string& to) {
  change_names([from, to, inode = names_.at(from)](Names& names) {
    names.erase(from);
    names[to] = inode;
  });
}

void FakeFolder::remove(const std::string& name) {
  if (!names_.contains(name)) return;
  if (room_bytes) *room_bytes += names_[name]->cache.size();
  change_names([name](Names& names) { names.erase(name); });
}

void FakeFolder::sync() {
  count_operation();
  if (ignored_sync == ".") return;
  synced_names_ = names_;
  unsynced_names_.clear();
}

std::map<std::string, std::uint64_t> FakeFolder::list(std::string_view prefix) {
  std::map<std::string, std::uint64_t> sizes;
  for (const auto& [name, inode] : names_) {
    if (name.starts_with(prefix)) sizes[name] = inode->cache.size();
  }
  return sizes;
}

void FakeFolder::kill_process() {
  operations_left.reset();
  for (const auto& [name, inode] : names_) {
    if (std::exchange(inode->caching, Caching::usual) == Caching::usual) continue;
    inode->unsynced.resize(random_.below(inode->unsynced.size() + 1));
    inode->cache = inode->disk;
    for (const Change& change : inode->unsynced) apply(change, inode->cache);
  }
}

void FakeFolder::cut_power() {
  kill_process();
  for (const auto& change : std::exchange(unsynced_names_, {})) {
    if (random_.one_in(2)) change(synced_names_);
  }
  names_ = synced_names_;
  for (const auto& [name, inode] : names_) {
    settle_by_chance(*inode);
    inode->cache = inode->disk;
  }
}

void FakeFolder::overwrite(const std::string& name, const std::string& bytes) {
  *names_.at(name) = {.cache = bytes, .disk = bytes};
}

void FakeFolder::apply(const Change& change, std::string& bytes) {
  if (!change.bytes) {
    bytes.resize(change.offset);
    return;
  }
  bytes.resize(std::max(bytes.size(), change.offset + change.bytes->size()));
  bytes.replace(change.offset, change.bytes->size(), *change.bytes);
}

void FakeFolder::count_operation() {
  if (operations_left && (*operations_left)-- == 0) throw Crash();
}

void FakeFolder::change_names(const std::function<void(Names&)>& change) {
  count_operation();
  change(names_);
  unsynced_names_.push_back(change);
}

void FakeFolder::settle_by_chance(Inode& inode) {
  for (Change& change : std::exchange(inode.unsynced, {})) {
    if (random_.one_in(4)) continue;
    if (change.bytes && !change.bytes->empty() && random_.one_in(3)) {
      std::string& bytes = *change.bytes;
      const auto from = random_.below(bytes.size());
      bytes.replace(from, random_.below(bytes.size() - from) + 1,
                    std::string(random_.one_in(2) ? 0 : 1, '\xA5'));
    }
    apply(change, inode.disk);
  }
}

}  // namespace tidemark::test
