#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace tidemark {

static_assert(std::endian::native == std::endian::little, "stored data is little-endian");

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t GiB = 1024 * MiB;

template <typename T>
concept FixedLayout =
    std::is_trivially_copyable_v<T> && !std::is_convertible_v<T, std::string_view>;

// It lists its `stored_fields`, or has `save` and `load` of its own.
template <typename T>
concept Composite = !std::is_trivially_copyable_v<T> && !std::is_convertible_v<T, std::string_view>;

template <FixedLayout T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <FixedLayout T, typename Allocator>
std::string_view bytes_of(const std::vector<T, Allocator>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// ByteWriter and ByteReader share a call syntax, so one function can list a type's stored fields
// for both directions.
class ByteWriter {
 public:
  template <typename... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  std::string take() { return std::exchange(bytes_, {}); }

 private:
  void put(const FixedLayout auto& value) { bytes_ += bytes_of(value); }
  void put(std::string_view text) {
    put(static_cast<std::uint32_t>(text.size()));
    bytes_ += text;
  }
  template <typename T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    for (const auto& value : values) put(value);
  }
  template <typename T>
  void put(const std::unique_ptr<T>& pointer) {
    put(pointer != nullptr);
    if (pointer) put(*pointer);
  }
  template <Composite T>
  void put(const T& value) {
    if constexpr (requires { value.save(*this); }) {
      value.save(*this);
    } else {
      T::stored_fields(value, *this);
    }
  }

  std::string bytes_;
};

class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Values>
  void operator()(Values&... values) {
    (get(values), ...);
  }

  template <typename T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  template <FixedLayout T, typename Allocator>
  void read_array(std::vector<T, Allocator>& values, std::size_t count) {
    const auto bytes = take(count * sizeof(T));
    values.resize(count);
    bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
  }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw std::runtime_error("stored data ends inside a value");
    const auto bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  void get(FixedLayout auto& value) {
    std::memcpy(static_cast<void*>(&value), take(sizeof value).data(), sizeof value);
  }
  void get(std::string_view& text) { text = take(read<std::uint32_t>()); }
  void get(std::string& text) { text = read<std::string_view>(); }
  template <typename T>
  void get(std::vector<T>& values) {
    values.clear();
    for (auto count = read<std::uint32_t>(); count > 0; --count) values.push_back(read<T>());
  }
  template <typename T>
  void get(std::unique_ptr<T>& pointer) {
    pointer = read<bool>() ? std::make_unique<T>(read<T>()) : nullptr;
  }
  template <Composite T>
  void get(T& value) {
    if constexpr (requires { value.load(*this); }) {
      value.load(*this);
    } else {
      T::stored_fields(value, *this);
    }
  }

  std::string_view rest_;
};

}  // namespace tidemark
