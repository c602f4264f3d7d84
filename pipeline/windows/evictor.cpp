#include "pipeline/windows/evictor.hpp"

namespace tidemark {
namespace {

// Groups heard once, and groups without windows, may each fill this part of the budget before they,
// and they alone, have to give way.
constexpr std::uint64_t protected_share_divisor = 4;
// Of the time that the windows behind a watermark span.
constexpr int shed_share_divisor = 16;

}  // namespace

// A flood of one-off ids displaces only its own kind, and then is refused. Yet dead devices cannot
// keep newcomers out for good, as those always have their share.
bool Evictor::make_room(Group* group) {
  while (group != nullptr && state_.is_capped(*group)) {
    if (!shed(*group)) return false;
  }
  GroupTable& table = state_.table;
  const std::uint64_t share =
      (state_.budget_bytes + state_.borrowed_bytes) / protected_share_divisor;
  auto& once = table.heard_once;
  auto& returning = table.returning;
  while (state_.is_full()) {
    const auto is_flooded = [&] { return once.bytes() + table.newcomer_bytes > share; };
    if (!is_flooded() && shed_oldest_of_fleet()) continue;
    if (release_oldest(once)) continue;
    if (is_flooded()) {
      if (forget_oldest(once)) continue;
      if (group == nullptr || group->uploads == 0) return false;
    }
    if (returning.without_windows.bytes > share && forget_oldest(returning)) continue;
    if (shed_oldest_of_fleet()) continue;
    if (!release_oldest(returning) && !forget_oldest(once) && !forget_oldest(returning))
      return false;
  }
  return true;
}

bool Evictor::shed(Group& group) {
  if (state_.fleet) group.watermark = state_.shared_watermark();
  if (!group.watermark.has_passed(group.first_end)) return false;
  triggers_.measure(group);
  const Duration behind = group.watermark.time - group.first_end;
  if (behind < 0ms) return false;
  triggers_.flush(group, group.first_end + behind / shed_share_divisor);
  ++state_.counts.evictions;
  return true;
}

// A fleet query keeps days of sent windows for every key, and those go before any open one.
bool Evictor::shed_oldest_of_fleet() {
  Group* const group = state_.expiring.next();
  if (group == nullptr) return false;
  if (group->in_upload()) return shed(*group);
  bool has_shed = false;
  state_.table.change_in_place(*group, [&] {
    has_shed = shed(*group);
    state_.table.erase_empty_series(*group);
  });
  return has_shed;
}

bool Evictor::release_oldest(GroupTable::Shelves& shelves) {
  if (shelves.with_windows.groups.empty()) return false;
  Group& group = shelves.with_windows.groups.front();
  state_.table.take(group);
  release(group);
  state_.table.shelve(group);
  ++state_.counts.evictions;
  return true;
}

bool Evictor::forget_oldest(GroupTable::Shelves& shelves) {
  if (shelves.without_windows.groups.empty()) return false;
  Group& group = shelves.without_windows.groups.front();
  state_.table.take(group);
  // A shared floor past the clock would turn away the present of every new device.
  if (group.latest_end > state_.clock.wall) {
    state_.table.shelve(group);
    return false;
  }
  forget(group);
  ++state_.counts.evictions;
  return true;
}

void Evictor::release(Group& group) {
  triggers_.flush(group);
  state_.table.erase_empty_series(group);
  // Its indexes start again, so its panes must add to those that it has sent.
  if (state_.query.kind == WindowKind::count) {
    group.generation = derive_generation(group.generation, hash_of(bytes_of(state_.clock)));
  }
}

void Evictor::forget(Group& group) {
  release(group);
  state_.floor = std::max(state_.floor, group.floor);
  if (state_.query.kind == WindowKind::count) state_.start_newcomers_afresh();
  erase(group);
}

void Evictor::erase(Group& group) {
  state_.timers.set(group, forever);
  state_.table.erase(group);
}

}  // namespace tidemark
