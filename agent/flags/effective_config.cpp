#include "agent/flags/effective_config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "agent/flags/query_flags.hpp"
#include "agent/flags/secrets.hpp"
#include "agent/flags/values.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

std::string shown_text(const FlagDescription& flag, const std::string& value) {
  if (flag.is_path(value)) return toml_string(std::filesystem::absolute(value));
  const bool is_header = takes_header(flag.key);
  const auto shown = is_header || flag.offers("URL") ? public_size(value, is_header) : value.size();
  return toml_string(shown < value.size() ? value.substr(0, shown).append(hidden_mark) : value);
}

std::string shown_value(const FlagDescription& flag, const Setting& setting) {
  if (flag.value_name.empty()) return fmt::to_string(parse_switch(setting.text()));
  if (!flag.is_repeated) return shown_text(flag, setting.text());
  std::vector<std::string> items;
  items.reserve(setting.values.size());
  for (const std::string& value : setting.values) items.push_back(shown_text(flag, value));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string_view origin(Layer layer) {
  if (layer == Layer::preset) return "the preset";
  return layer == Layer::command_line ? "a flag" : "the file";
}

// What is given comes first, where it is easy to find.
std::string table(const std::vector<FlagDescription>& flags, const Settings& settings) {
  std::string given;
  std::string defaults;
  for (const FlagDescription& flag : flags) {
    if (const Setting* setting = strongest(settings, flag.key)) {
      given += fmt::format("{} = {}  # from {}\n", flag.key, shown_value(flag, *setting),
                           origin(setting->layer));
    } else if (!flag.default_text.empty()) {
      defaults += fmt::format("# {}: {}\n", flag.key, printable(flag.default_text));
    }
  }
  return given + defaults;
}

std::string query_table(std::vector<FlagDescription> flags, const Settings& settings) {
  const bool has_kind = std::ranges::any_of(settings, chooses_window_kind, &Setting::key);
  std::erase_if(flags, [&](const FlagDescription& flag) {
    if (strongest(settings, flag.key) != nullptr) return false;
    return !is_query_key(flag.key) || (has_kind && chooses_window_kind(flag.key));
  });
  return table(flags, settings);
}

}  // namespace

std::string effective_config(const FlagSet& flags, const std::vector<Query>& queries,
                             const WorkedOutDefaults& worked_out) {
  std::vector<FlagDescription> top;
  for (FlagDescription& flag : flags.descriptions()) {
    if (worked_out.contains(flag.key)) flag.default_text = worked_out.at(flag.key);
    if (!is_query_key(flag.key)) top.push_back(std::move(flag));
  }
  std::string text = table(top, flags.given().settings);
  for (const Query& query : queries) {
    text += fmt::format("\n[query.{}]\n{}", toml_string(query.name),
                        query_table(flags.descriptions(), settings_in_force(flags.given(), query)));
  }
  return text;
}

}  // namespace tidemark
