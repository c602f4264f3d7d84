#include "pipeline/windows/query_engine.hpp"

namespace tidemark {

Group* QueryEngine::find_and_enter(const HashedText& id) {
  Group* group = state_.table.find(id);
  if (group != nullptr && group->in_upload()) return group;
  if (group != nullptr) {
    state_.table.take(*group);
  } else if (id.text.size() <= longest_key_bytes && evictor_.make_room(nullptr)) {
    group = &state_.table.add(id);
    group->generation = state_.generation_of_newcomers();
    group->floor = state_.floor;
    if (group->slices) group->slices->built_through = state_.floor;
  } else {
    return nullptr;
  }
  if (state_.fleet) group->watermark = state_.shared_watermark();
  group->upload_slot = static_cast<std::uint32_t>(entered_.size());
  entered_.push_back({.group = group});
  return group;
}

void QueryEngine::hear_fleet(HashedText device, const UploadTimes& times) {
  state_.fleet->hear(device, times, state_.clock.elapsed);
  fleet_was_heard_ = true;
}

void QueryEngine::send_panes_of_upload() {
  if (std::exchange(fleet_was_heard_, false)) state_.fleet->move_to(state_.clock);
  for (auto& [group, times, next] : entered_) {
    next = state_.fleet ? state_.shared_watermark() : group->watermark;
    if (!state_.fleet) next.advance(times, group->uploads == 0, state_.query, state_.clock.elapsed);
  }
  if (state_.plan.alert) {
    // Each window is tested against the one before, which must be up to date.
    std::ranges::stable_sort(counter_.changes, {}, &Counter::Change::end);
  }
  for (const Counter::Change& change : counter_.changes) send_change(change);
  counter_.changes.clear();

  for (const auto& [group, times, next] : entered_) {
    triggers_.move_watermark(*group, next);
    group->uploads = group->uploads == 0 ? 1 : 2;
    group->upload_slot = Group::not_in_upload;
    group->dormant = false;
    group->forget_at = forget_at(*group);
    state_.timers.fire_by(*group, std::min(group->watermark.pause_ends, group->forget_at));
    tidy(*group);
    if (is_spent(*group)) {
      evictor_.erase(*group);
    } else {
      state_.table.shelve(*group);
    }
  }
  entered_.clear();
  if (state_.fleet) ++state_.table.layout;
  state_.table.newcomer_bytes = 0;
  if (state_.fleet) pass_shared_watermark();
}

void QueryEngine::send_change(const Counter::Change& change) {
  Group& group = *change.group;
  Series& series = group.series[change.series];
  // A session may have grown since.
  const auto [end, window] = series.windows.first_after(change.end - 1ms);
  if (window == nullptr || !window->has_unreported_changes()) return;
  const Query& query = state_.query;
  if (group.watermark.has_passed(end)) {
    if (query.late_delay == 0ms) sender_.send(group, series, end, *window, Timing::late);
  } else if (query.early_count > 0 && window->unreported >= query.early_count &&
             !entered_[group.upload_slot].next.has_passed(end)) {
    sender_.send(group, series, end, *window, Timing::early);
  }
}

void QueryEngine::tidy(Group& group) {
  state_.table.erase_empty_series(group);
  if (state_.fleet) triggers_.measure(group);
}

// The shared watermark alone now keeps its windows from starting again.
bool QueryEngine::is_spent(const Group& group) const {
  return state_.fleet && group.windows == 0 && state_.query.kind != WindowKind::count &&
         (group.floor <= state_.floor || group.watermark.has_expired(group.floor));
}

void QueryEngine::close_windows() {
  sender_.input_ended = true;
  for (Group* group : state_.table.all()) {
    state_.table.take(*group);
    triggers_.move_watermark(*group, {never, never});
    evictor_.release(*group);
    state_.table.shelve(*group);
  }
}

void QueryEngine::flush_windows() {
  for (Group* group : state_.table.all()) {
    state_.table.take(*group);
    evictor_.forget(*group);
  }
  // The next generation has sent nothing.
  state_.floor = long_ago;
  state_.fresh_starts = 0;
  if (state_.fleet) state_.fleet->reset();
}

void QueryEngine::finish_loading(const Clock& clock, bool incomplete) {
  state_.clock = clock;
  state_.state_was_lost = incomplete;
  for (Group* group : state_.table.all()) {
    if (state_.has_lost_state(*group)) {
      state_.table.change_in_place(*group, [&] { state_.table.remove_all(*group); });
    }
    if (group->forget_at == forever) group->forget_at = {};  // --max-offline may now be on.
    triggers_.measure(*group);
    state_.timers.fire_by(*group, clock.elapsed);
  }
  state_.table.newcomer_bytes = 0;
}

Time QueryEngine::closed_before(HashedText device) const {
  const Query& query = state_.query;
  if (state_.fleet || query.kind != WindowKind::grid) return long_ago;
  const Group* group = state_.table.find(device);
  const Time closed =
      group == nullptr ? state_.floor : std::max(group->watermark.expired_through, group->floor);
  return closed <= long_ago ? long_ago : state_.grid.window_after(closed).start;
}

}  // namespace tidemark
