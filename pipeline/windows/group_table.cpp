#include "pipeline/windows/group_table.hpp"

namespace tidemark {
namespace {

// Each includes its share of the containers that hold it, and their spare room.
constexpr std::int64_t bytes_per_group = 352;
constexpr std::int64_t bytes_per_series = 40;
constexpr std::int64_t bytes_per_window = 136;
constexpr std::int64_t bytes_per_settled_window = 56;

// With its key again, which the name table may share: a group's size then bounds what it causes.
std::int64_t bytes_of_series(std::string_view key) { return bytes_per_series + std::ssize(key); }

}  // namespace

Group& GroupTable::add(HashedText id) {
  auto owned = std::make_unique<Group>();
  Group& group = *owned;
  group.id = id.text;
  group.hash = id.hash;
  if (with_slices_) group.slices = std::make_unique<Slices>();
  groups_.insert(std::move(owned));
  account(group, bytes_per_group + std::ssize(id.text));
  return group;
}

void GroupTable::take(Group& group) {
  group.unlink();
  shelf_of(group).bytes -= group.accounted_bytes;
}

void GroupTable::shelve(Group& group) {
  Shelf& shelf = shelf_of(group);
  shelf.groups.push_back(group);
  shelf.bytes += group.accounted_bytes;
}

void GroupTable::erase(Group& group) {
  remove_all(group);
  bytes_ -= group.accounted_bytes;
  groups_.erase(groups_.find(HashedText{group.id, group.hash}));
}

Series& GroupTable::find_or_add(Group& group, SeriesTable& table, HashedText key) {
  if (Series* series = table.find(key, names_)) return *series;
  account(group, bytes_of_series(key.text));
  ++(&table == &group.series ? series_ : series_in_slices_);
  return table.add(key, names_);
}

Window& GroupTable::add_window(Group& group, Series& series, Time end, Window window) {
  count_windows(group, 1, bytes_per_window + window.heap_bytes());
  return series.windows.add(end, std::move(window));
}

Window GroupTable::remove_window(Group& group, Series& series, Time end) {
  // The one before the newest takes its place.
  if (const auto settled = series.windows.settled();
      !settled.empty() && series.windows.first_after(end).window == nullptr) {
    wake(group, series, settled.back().end());
  }
  Window window = series.windows.remove(end);
  count_windows(group, -1, -bytes_per_window - window.heap_bytes());
  group.has_empty_series = group.has_empty_series || series.windows.empty();
  return window;
}

void GroupTable::remove_through(Group& group, SeriesTable& table, Time end) {
  for (Series& series : table) {
    const auto dropped = static_cast<std::int64_t>(series.windows.drop_settled_through(end));
    count_windows(group, -dropped, -dropped * bytes_per_settled_window);
    while (!series.windows.empty() && series.windows.first_end() <= end) {
      remove_window(group, series, series.windows.first_end());
    }
  }
}

void GroupTable::remove_all(Group& group) {
  remove_through(group, group.series, beyond_all);
  if (group.slices) remove_through(group, group.slices->series, beyond_all);
  group.has_empty_series = true;  // A damaged checkpoint may leave one that never had a window.
  erase_empty_series(group);
  group.first_end = group.next_end = group.unreported_from = never;
}

void GroupTable::settle_through(Group& group, Time end) {
  for (Series& series : group.series) {
    const auto settled = static_cast<std::int64_t>(series.windows.settle_through(end));
    account(group, settled * (bytes_per_settled_window - bytes_per_window));
  }
}

void GroupTable::add_settled(Group& group, Series& series, const SettledWindow& window) {
  count_windows(group, 1, bytes_per_settled_window);
  series.windows.add_settled(window);
}

Window* GroupTable::wake(Group& group, Series& series, Time end) {
  Window* window = series.windows.wake(end);
  if (window != nullptr) account(group, bytes_per_window - bytes_per_settled_window);
  return window;
}

void GroupTable::erase_empty_series(Group& group) {
  if (!std::exchange(group.has_empty_series, false)) return;
  const auto erase_from = [&](SeriesTable& table, std::uint64_t& count) {
    table.erase_empty(names_, [&](std::string_view key) {
      account(group, -bytes_of_series(key));
      --count;
    });
  };
  erase_from(group.series, series_);
  if (group.slices) erase_from(group.slices->series, series_in_slices_);
}

std::vector<Group*> GroupTable::all() {
  std::vector<Group*> groups;
  groups.reserve(size());
  for_each([&](Group& group) { groups.push_back(&group); });
  return groups;
}

GroupTable::Shelf& GroupTable::shelf_of(const Group& group) {
  Shelves& shelves = group.heard_once() ? heard_once : returning;
  return group.windows == 0 ? shelves.without_windows : shelves.with_windows;
}

void GroupTable::count_windows(Group& group, std::int64_t count, std::int64_t bytes) {
  group.windows += static_cast<std::uint32_t>(count);
  windows_ += static_cast<std::uint64_t>(count);
  account(group, bytes);
}

void GroupTable::account(Group& group, std::int64_t bytes) {
  ++layout;
  group.accounted_bytes += static_cast<std::uint64_t>(bytes);
  bytes_ += static_cast<std::uint64_t>(bytes);
  if (group.uploads == 0) newcomer_bytes += static_cast<std::uint64_t>(bytes);
}

}  // namespace tidemark
