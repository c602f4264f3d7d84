#pragma once

#include "pipeline/bytes.hpp"
#include "pipeline/storage/frame.hpp"

namespace tidemark {

// A small value that is overwritten in place and seldom synced, so it is cheap and still works on a
// full disk. It survives a killed process. After a power cut it may be stale or gone: keep in it
// only what is safe to fall behind.
template <FixedLayout Value>
class Mark {
 public:
  Mark(Folder& folder, const std::string& name, Access access) {
    const auto bytes = read_sole_frame(folder, name);
    was_found_ = bytes.has_value();
    if (bytes) value_ = ByteReader(*bytes).read<Value>();
    if (access != Access::exclusive) return;
    file_ = folder.open(name);
    if (!file_) file_ = folder.create(name, Caching::usual);
  }

  [[nodiscard]] bool was_found() const { return was_found_; }
  [[nodiscard]] const Value& get() const { return value_; }

  void set(const Value& value) {
    value_ = value;
    if (file_) std::ignore = write_sole_frame(*file_, bytes_of(value));
  }

  void sync() {
    if (file_) file_->sync();
  }

 private:
  bool was_found_ = false;
  std::unique_ptr<File> file_;
  Value value_{};
};

}  // namespace tidemark
