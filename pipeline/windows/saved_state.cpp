#include "pipeline/windows/saved_state.hpp"

namespace tidemark {
namespace {

enum class Item : std::uint8_t { summary, group, windows, fleet_device };
// What comes next in an item of windows. Those of a series follow its key.
enum class Next : std::uint8_t { nothing, window, series, slices, settled };

// Bit-fields have no fixed layout.
struct SavedSettled {
  Time end;
  double sum;
  double min;
  double max;
  std::uint32_t readings;
  std::uint16_t panes_sent;
  std::uint16_t has_values;

  static SavedSettled of(const SettledWindow& window) {
    return {window.end(),
            window.sum,
            window.min,
            window.max,
            static_cast<std::uint32_t>(window.readings),
            static_cast<std::uint16_t>(window.panes_sent),
            static_cast<std::uint16_t>(window.has_values)};
  }
  [[nodiscard]] SettledWindow load() const {
    return {sum, min, max, SettledWindow::ticks_of(end), readings, panes_sent, has_values};
  }
};

void save_group(const Group& group, ByteWriter& write) {
  write(group.id, group.slices ? group.slices->built_through : long_ago);
  Group::stored_fields(group, write);
}

// A group with many windows takes several items, each of which says where it stands among them.
void save_windows(Group& group, const NameTable& names, PartWriter& parts) {
  std::uint32_t saved = 0;
  const auto begin_item = [&]() -> ByteWriter& {
    ByteWriter& write = parts.begin(Item::windows);
    parts.count_group();
    save_group(group, write);
    write(saved, group.windows);
    return write;
  };
  ByteWriter& write = begin_item();
  const auto save_table = [&](SeriesTable& table, Next kind) {
    for (Series& series : table) {
      write(kind, names.text(series.key));
      const auto save_window = [&](const auto&... fields) {
        if (parts.is_full()) {
          write(Next::nothing);
          begin_item()(kind, names.text(series.key));
        }
        write(fields...);
        ++saved;
      };
      series.windows.for_each(long_ago, beyond_all, [&](Time end, const Window& window) {
        save_window(Next::window, end, window);
      });
      for (const SettledWindow& window : series.windows.settled()) {
        if (!window.is_woken()) save_window(Next::settled, SavedSettled::of(window));
      }
    }
  };
  save_table(group.series, Next::series);
  if (group.slices) save_table(group.slices->series, Next::slices);
  write(Next::nothing);
}

// Returns whether the group now has them all. With no group, it only passes over them.
bool load_windows(QueryState& state, ByteReader& reader, Group* group) {
  const auto before = reader.read<std::uint32_t>();
  const auto total = reader.read<std::uint32_t>();
  if (group != nullptr && group->windows != before) group = nullptr;
  Series* series = nullptr;
  for (Next next{}; (next = reader.read<Next>()) != Next::nothing;) {
    if (next == Next::settled) {
      const auto window = reader.read<SavedSettled>().load();
      if (series != nullptr) state.table.add_settled(*group, *series, window);
    } else if (next == Next::window) {
      const auto end = reader.read<Time>();
      auto window = reader.read<Window>();
      if (series == nullptr) continue;
      state.table.add_window(*group, *series, end, std::move(window));
      group->unreported_from = std::min(group->unreported_from, end);
    } else if (const auto key = HashedText::of(reader.read<std::string_view>()); group != nullptr) {
      series = &state.table.find_or_add(
          *group, next == Next::slices ? group->slices->series : group->series, key);
    }
  }
  return group != nullptr && group->windows == total;
}

void load_group(QueryState& state, ByteReader& reader, const Owns& owns, bool with_windows) {
  const auto id = HashedText::of(reader.read<std::string_view>());
  const auto built_through = reader.read<Time>();
  if (!owns(id)) {
    Group elsewhere;
    Group::stored_fields(elsewhere, reader);
    if (with_windows) load_windows(state, reader, nullptr);
    return;
  }
  Group* const known = state.table.find(id);
  if (known != nullptr) state.table.take(*known);
  Group& group = known != nullptr ? *known : state.table.add(id);
  Group::stored_fields(group, reader);
  if (group.slices) group.slices->built_through = built_through;
  // This stands only if the rest of its windows never come, and the generation is then a new one.
  if (!with_windows || !load_windows(state, reader, &group)) group.generation = state.generation;
  state.table.shelve(group);
}

// With another shard count, go on above those of all the old shards.
void load_summary(QueryState& state, ByteReader& reader) {
  state.floor = std::max(state.floor, reader.read<Time>());
  state.fresh_starts = std::max(state.fresh_starts, reader.read<std::uint64_t>());
  reader(state.wall_at_zero);
  const auto shared_watermark = reader.read<Time>();
  if (state.fleet) state.fleet->time = shared_watermark;
}

}  // namespace

void save_query_state(QueryState& state, PartWriter& parts) {
  const auto save_summary = [&] {
    parts.begin(Item::summary)(state.floor, state.fresh_starts, state.wall_at_zero,
                               state.fleet ? state.fleet->time : long_ago);
  };
  // The summary and each group's watermark stand twice, in different parts. Without them, what a
  // group had already reported could not be told from what it had not.
  save_summary();
  state.table.for_each([&](Group& group) { save_group(group, parts.begin(Item::group)); });
  parts.finish();
  state.table.for_each([&](Group& group) { save_windows(group, state.table.names(), parts); });
  if (state.fleet) {
    state.fleet->for_each(
        [&](const FleetWatermark::Heard& heard) { parts.begin(Item::fleet_device)(heard); });
  }
  save_summary();
  parts.finish();
}

void load_query_state(QueryState& state, ByteReader& items, const Owns& owns) {
  while (!items.done()) {
    const auto item = items.read<Item>();
    if (item == Item::summary) {
      load_summary(state, items);
    } else if (item == Item::fleet_device) {
      state.fleet->restore(items.read<FleetWatermark::Heard>());
    } else {
      load_group(state, items, owns, item == Item::windows);
    }
  }
}

}  // namespace tidemark
