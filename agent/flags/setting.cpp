#include "agent/flags/setting.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "agent/flags/secrets.hpp"
#include "agent/flags/values.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr std::size_t most_queries = 64;

std::string value_text(const toml::node& node) {
  if (const auto* text = node.as_string()) {
    if (text->get().find('\0') != std::string::npos)
      throw std::invalid_argument("the text holds a null character");
    if (text->get().ends_with(hidden_mark))
      throw std::invalid_argument(fmt::format("put back what --check shows as {}", hidden_mark));
    return text->get();
  }
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  if (const auto* truth = node.as_boolean()) return truth->get() ? "on" : "off";
  if (!node.is_value())
    throw std::invalid_argument("takes a value or a list; the only tables are [query.NAME]");
  std::ostringstream time;
  node.visit([&](const auto& value) { time << value; });
  return time.str();
}

class TomlReader {
 public:
  explicit TomlReader(const std::string& source) : source_(source) {}

  [[nodiscard]] Configuration read(const toml::table& root, Layer layer) const {
    Configuration configuration;
    for (const auto& [key, node] : root) {
      if (boost::iequals(key.str(), "query")) {
        add_queries(key, node, configuration);
      } else {
        add_setting(key, node, layer, configuration.settings);
      }
    }
    return configuration;
  }

 private:
  [[nodiscard]] Setting setting_at(const toml::key& key, Layer layer) const {
    const std::string typed(key.str());
    return {boost::replace_all_copy(boost::to_lower_copy(typed), "_", "-"),
            {},
            layer,
            fmt::format("{}:{}: {}", source_, key.source().begin.line, printable(typed))};
  }

  void add_setting(const toml::key& key, const toml::node& node, Layer layer, Settings& to) const {
    Setting setting = setting_at(key, layer);
    setting.blame([&] {
      if (std::ranges::count(to, setting.key, &Setting::key) > 0)
        throw std::invalid_argument("is also given in another spelling");
      if (const auto* list = node.as_array()) {
        for (const toml::node& item : *list) setting.values.push_back(value_text(item));
      } else {
        setting.values.push_back(value_text(node));
      }
    });
    to.push_back(std::move(setting));
  }

  [[nodiscard]] const toml::table& table_at(const toml::key& key, const toml::node& node) const {
    if (const auto* table = node.as_table()) return *table;
    throw UsageError(setting_at(key, Layer::file).place +
                     ": a query is a table with a name, such as [query.hourly]");
  }

  void add_queries(const toml::key& key, const toml::node& node, Configuration& to) const {
    for (const auto& [name, query] : table_at(key, node)) {
      Settings settings;
      for (const auto& [query_key, value] : table_at(name, query))
        add_setting(query_key, value, Layer::query_table, settings);
      setting_at(name, Layer::file).blame([&, text = std::string(name.str())] {
        if (!to.queries.emplace(parse_name(text), settings).second)
          throw std::invalid_argument("two queries have this name");
        if (to.queries.size() > most_queries)
          throw std::invalid_argument(fmt::format("there can be at most {} queries", most_queries));
      });
    }
  }

  const std::string& source_;
};

}  // namespace

std::string Setting::text() const {
  if (values.empty()) throw std::invalid_argument("the list is empty");
  return boost::join(values, ",");
}

const Setting* strongest(const Settings& settings, std::string_view key) {
  const auto found = std::ranges::find(settings.rbegin(), settings.rend(), key, &Setting::key);
  return found == settings.rend() ? nullptr : &*found;
}

std::string toml_string(const std::string& text) {
  const toml::value<std::string> value(text);
  std::ostringstream quoted;
  quoted << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

Configuration parse_toml(std::string_view text, const std::string& source, Layer layer) {
  try {
    return TomlReader(source).read(toml::parse(text), layer);
  } catch (const toml::parse_error& error) {
    throw UsageError(fmt::format(
        R"({}:{}: {}. In TOML a line is a # comment, a [table], or like window = "5m", with plain quotes)",
        source, error.source().begin.line, printable(std::string(error.description()))));
  }
}

}  // namespace tidemark
