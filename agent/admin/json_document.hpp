#pragma once

#include <optional>

#include "pipeline/time.hpp"
#include "protocols/json/json_writer.hpp"

namespace tidemark {

// Writes one JSON object and all that it nests. Times and durations are milliseconds. A time that
// is not known, a duration that is off and an empty optional are null.
class JsonDocument {
 public:
  JsonDocument() { json_.raw("{"); }

  JsonDocument& add(std::string_view key, const auto& value) {
    begin(key);
    write(value);
    return *this;
  }
  JsonDocument& add_or_null(std::string_view key, std::string_view text) {
    return add(key, text.empty() ? std::nullopt : std::optional(text));
  }
  JsonDocument& add_object(std::string_view key, const auto& add_members) {
    begin(key);
    write_object(add_members);
    return *this;
  }
  JsonDocument& add_objects(std::string_view key, const auto& items, const auto& add_members) {
    return add_array(key, items,
                     [&](const auto& item) { write_object([&] { add_members(item); }); });
  }
  JsonDocument& add_values(std::string_view key, const auto& items) {
    return add_array(key, items, [&](const auto& item) { write(item); });
  }

  std::string finish() { return json_.raw("}\n").str(); }

 private:
  void begin(std::string_view key) {
    json_.raw(json_.view().ends_with('{') ? "" : ",").text(key).raw(":");
  }
  JsonDocument& add_array(std::string_view key, const auto& items, const auto& write_item) {
    begin(key);
    json_.raw("[");
    for (const auto& item : items) {
      json_.next_element();
      write_item(item);
    }
    json_.raw("]");
    return *this;
  }
  void write_object(const auto& add_members) {
    json_.raw("{");
    add_members();
    json_.raw("}");
  }

  void write(std::nullopt_t) { json_.raw("null"); }
  void write(std::string_view text) { json_.text(text); }
  void write(std::same_as<bool> auto value) { json_.raw(value ? "true" : "false"); }
  void write(std::unsigned_integral auto value)
    requires(sizeof value > 1)
  {
    json_.number(value);
  }
  void write(std::int64_t value) { json_.number(value); }
  void write(double value) { json_.number(value); }
  void write(Time time) { write(time.time_since_epoch()); }
  void write(Duration duration) {
    // Sums with a real duration land near these, not on them.
    std::chrono::abs(duration) < forever / 2 ? write(duration.count()) : write(std::nullopt);
  }
  template <typename T>
  void write(const std::optional<T>& value) {
    value ? write(*value) : write(std::nullopt);
  }

  JsonWriter json_;
};

}  // namespace tidemark
