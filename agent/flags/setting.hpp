#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "agent/flags/usage_error.hpp"

namespace tidemark {

// Each beats those before it.
enum class Layer : std::uint8_t { built_in, preset, file, query_table, command_line };

// What one flag or key was given.
struct Setting {
  std::string key;  // The flag without its dashes.
  std::vector<std::string> values;
  Layer layer = Layer::command_line;
  std::string place;  // For messages: `--window`, or `tidemark.toml:3: window`.

  // The values as one comma-separated list.
  [[nodiscard]] std::string text() const;

  // Runs `action`, and names this setting if it throws std::invalid_argument.
  void blame(const auto& action) const {
    try {
      action();
    } catch (const std::invalid_argument& error) {
      throw UsageError(place + ": " + error.what());
    }
  }
};

using Settings = std::vector<Setting>;

// The last with that key, or null.
const Setting* strongest(const Settings& settings, std::string_view key);

struct Configuration {
  Settings settings;
  std::map<std::string, Settings> queries;  // The [query.NAME] tables.
};

// Throws UsageError, with `source` and the line.
Configuration parse_toml(std::string_view text, const std::string& source, Layer layer);
std::string toml_string(const std::string& text);

}  // namespace tidemark
