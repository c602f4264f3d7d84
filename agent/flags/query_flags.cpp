#include "agent/flags/query_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "agent/flags/query_keys.hpp"
#include "agent/flags/values.hpp"
#include "pipeline/query/plan.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr Duration fleet_late_delay = 1min;

// The weakest first.
Settings settings_for_query(const Configuration& given, const Settings& table) {
  Settings settings = given.settings;
  settings.insert(std::ranges::find(settings, Layer::command_line, &Setting::layer), table.begin(),
                  table.end());
  return settings;
}

const QueryKey* find_key(std::string_view key) {
  const auto found = std::ranges::find(query_keys(), key, &QueryKey::key);
  return found == query_keys().end() ? nullptr : &*found;
}

[[noreturn]] void refuse_key(const Setting& setting) {
  std::vector<std::string> known{"fields"};
  for (const QueryKey& key : query_keys()) known.emplace_back(key.key);
  const std::string nearest = suggest(setting.key, known);
  throw UsageError(setting.place + ": a query has no such key" +
                   (nearest.empty() ? "; other keys go above the first table" : nearest));
}

class QueryMaker {
 public:
  QueryMaker(const std::string& name, const Settings& settings) : settings_(settings) {
    query_.name = name;
    for (const Setting& setting : settings) apply(setting);
  }

  Query finish(const ReadOptions& reading) {
    if (query_.kind == WindowKind::grid) {
      finish_grid(reading);
    } else {
      drop_or_refuse("slide", query_.slide);
      drop_or_refuse("window-offset", query_.offset);
    }
    if (query_.kind == WindowKind::none) drop_or_refuse("alert", query_.alert);
    if (query_.kind != WindowKind::count) query_.count = 0;

    const bool is_fleet = query_.is_fleet();
    query_.late_delay = query_.given_late_delay.value_or(is_fleet ? fleet_late_delay : 0ms);
    query_.pauses_to_catch_up = !query_.given_lateness && !is_fleet;
    query_.max_lateness = query_.given_lateness.value_or(is_fleet ? reading.time_limits.max_offline
                                                                  : Query{}.max_lateness);
    check();
    return query_;
  }

 private:
  void apply(const Setting& setting) {
    if (const QueryKey* key = find_key(setting.key)) {
      setting.blame([&] { key->parse(query_, setting.text()); });
    } else if (setting.layer == Layer::query_table) {
      if (setting.key != "fields") refuse_key(setting);
      setting.blame([&] { query_.series_globs = parse_list(setting.text()); });
    }
    if (!chooses_window_kind(setting.key)) return;
    if (kind_ != nullptr && kind_->layer == setting.layer) {
      throw UsageError(fmt::format("{} and {} each choose a kind of window; keep one", kind_->place,
                                   setting.place));
    }
    kind_ = &setting;
  }

  void finish_grid(const ReadOptions& reading) {
    if (query_.slide == query_.window) query_.slide = 0ms;
    if (query_.slide != 0ms &&
        (query_.window - 1ms) / query_.slide >= Query::most_slides_per_window) {
      throw UsageError(fmt::format("{}: a window of {} would span more than {} slides of {}",
                                   last("slide").place, describe(query_.window),
                                   Query::most_slides_per_window, describe(query_.slide)));
    }
    if (reading.timezone && query_.window % 24h == 0ms && query_.slide % 24h == 0ms)
      query_.timezone = reading.timezone->name();
  }

  // The engine names the flag, which may have been a key in a file.
  void check() const {
    try {
      check_query(query_);
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      for (const Setting& setting : std::views::reverse(settings_)) {
        if (message.starts_with("--" + setting.key + ":"))
          throw UsageError(setting.place + message.substr(message.find(':')));
      }
      throw UsageError(fmt::format("query {}: {}", query_.name, message));
    }
  }

  // What a weaker layer meant for another kind of window is no mistake.
  template <typename Value>
  void drop_or_refuse(std::string_view key, Value& value) const {
    if (std::exchange(value, Value{}) == Value{} || last(key).layer < kind_->layer) return;
    throw UsageError(fmt::format("{} needs a --window with a size, so it cannot go with {} {}",
                                 last(key).place, kind_->place, kind_->text()));
  }

  [[nodiscard]] const Setting& last(std::string_view key) const {
    return *strongest(settings_, key);
  }

  const Settings& settings_;
  QueryDraft query_;
  const Setting* kind_ = nullptr;
};

}  // namespace

void add_query_flags(FlagSet& flags) {
  flags.group("Query");
  const auto later = [](const std::string&) {};
  for (const QueryKey& key : query_keys()) {
    const std::string flag = std::string("--") + key.key;
    if (key.value_name == nullptr) {
      flags.add_switch(flag, key.help, later);
    } else {
      flags.add(flag, key.value_name, key.default_value, key.help, later);
    }
  }
}

std::vector<Query> make_queries(const Configuration& given, const ReadOptions& reading) {
  auto tables = given.queries;
  if (tables.empty()) tables[Query{}.name];
  std::vector<Query> queries;
  for (const auto& [name, table] : tables) {
    const Settings settings = settings_for_query(given, table);
    queries.push_back(QueryMaker(name, settings).finish(reading));
  }
  return queries;
}

bool is_query_key(std::string_view key) { return find_key(key) != nullptr; }

bool chooses_window_kind(std::string_view key) {
  return key == "window" || key == "session-gap" || key == "count-window";
}

Settings settings_in_force(const Configuration& given, const Query& query) {
  const auto table = given.queries.find(query.name);
  const Settings all =
      settings_for_query(given, table == given.queries.end() ? Settings{} : table->second);
  Settings kept;
  bool has_kind = false;
  for (const Setting& setting : std::views::reverse(all)) {
    const std::string& key = setting.key;
    if (!is_query_key(key) && setting.layer != Layer::query_table) continue;
    if (chooses_window_kind(key) && std::exchange(has_kind, true)) continue;
    if (query.kind != WindowKind::grid && (key == "slide" || key == "window-offset")) continue;
    if (query.kind == WindowKind::none && key == "alert") continue;
    if (strongest(kept, key) == nullptr) kept.push_back(setting);
  }
  return kept;
}

}  // namespace tidemark
