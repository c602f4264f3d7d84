#include "pipeline/observe/lookout.hpp"

#include <boost/container/static_vector.hpp>

#include "pipeline/characters.hpp"

namespace tidemark {
namespace {

constexpr std::size_t most_watches = 4;
constexpr Duration watch_time = 1min;
constexpr std::size_t most_kept_for_watch = 300;
// These are for all shards together.
constexpr std::size_t devices_per_look = 32'000;
constexpr std::size_t most_devices_searched = 1'000'000;
constexpr std::uint64_t most_devices_noted = 8'000;
constexpr std::uint64_t state_bytes_per_note = 64 * KiB;

std::size_t notes_per_shard(const Rules& rules) {
  return std::min(most_devices_noted, rules.state_bytes / state_bytes_per_note) / rules.shards + 1;
}

// The first that keeps a watermark for each device, or else that hears each device's.
std::size_t place_of_leading_query(const Rules& rules) {
  const auto rank = [](const Query& query) {
    return query.kind == WindowKind::none || query.by_arrival ? 2 : query.by_device ? 0 : 1;
  };
  return std::ranges::min_element(rules.queries, {}, rank) - rules.queries.begin();
}

bool contains_in_any_case(std::string_view text, std::string_view part) {
  return part.empty() || !std::ranges::search(text, part, {}, lower_case, lower_case).empty();
}

// Groups lie all over memory. Fetching many before any is read lets the waits overlap.
void visit_ids(const GroupTable& table, std::string_view first, std::size_t count,
               const auto& visit) {
  boost::container::static_vector<const std::string*, 32> fetched;
  const auto visit_fetched = [&] {
    for (const std::string* id : fetched) visit(*id);
    fetched.clear();
  };
  std::ignore = table.go_round(first, count, [&](const Group& group) {
    __builtin_prefetch(&group.id);
    fetched.push_back(&group.id);
    if (fetched.size() == fetched.capacity()) visit_fetched();
  });
  visit_fetched();
}

}  // namespace

Lookout::Lookout(const Rules& rules, const Clock& clock)
    : clock_(clock),
      leading_place_(place_of_leading_query(rules)),
      sampler_(rules.shards),
      notes_(notes_per_shard(rules)),
      laggards_(devices_per_look / rules.shards),
      most_searched_(most_devices_searched / rules.shards) {}

void Lookout::look_closer(const Run& run, Fate fate, std::size_t band) {
  SetAsideNote* const note = std::exchange(note_of_run_, nullptr);
  Watch* const watch = find_watch(run.device.text);
  const bool is_wanted = sampler_.wants(band, run.device.hash, clock_.elapsed);
  if (note == nullptr && watch == nullptr && !is_wanted) return;

  UploadTimes times;
  std::uint32_t readings = 0;
  for (const Event& event : run.events) {
    if (event.kind <= Event::Kind::filtered) times.note(event.time);
    readings += event.is_reading() ? 1 : 0;
  }
  if (note != nullptr) note->newest_in_upload = times.newest;
  if (times.empty() || (watch == nullptr && !is_wanted)) return;
  Sample sample{std::string(run.device.text), clock_.wall, times.oldest, times.newest,
                watermark_after(run),         readings,    fate};
  if (watch != nullptr) watch->samples.push_back(sample);
  if (is_wanted) sampler_.add(band, run.device.hash, clock_.elapsed, std::move(sample));
}

void Lookout::note_watched(const Pane& pane) {
  Watch* const watch = pane.window.device ? find_watch(*pane.window.device) : nullptr;
  if (watch == nullptr) return;
  const QueryState& state = **std::ranges::find(queries_, pane.window.query, &QueryState::place);
  watch->panes.push_back({values_of(state, pane.window, pane.totals), clock_.wall, state.place,
                          pane.number, pane.timing, pane.retract});
}

Lookout::Watch* Lookout::find_watch(std::string_view device) {
  std::erase_if(watches_, [this](const Watch& watch) { return watch.ends < clock_.elapsed; });
  const auto found = std::ranges::find(watches_, device, &Watch::device);
  return found == watches_.end() ? nullptr : &*found;
}

Lookout::Watch& Lookout::watch(const std::string& device, const Clock& now) {
  Watch* watch = find_watch(device);
  if (watch == nullptr) {
    if (watches_.size() == most_watches)
      watches_.erase(std::ranges::min_element(watches_, {}, &Watch::ends));
    watch = &watches_.emplace_back();
    watch->device = device;
    watch->samples.set_capacity(most_kept_for_watch);
    watch->panes.set_capacity(most_kept_for_watch);
  }
  watch->ends = now.elapsed + watch_time;
  return *watch;
}

Time Lookout::watermark_after(const Run& run) const {
  const QueryState* state = leading_query();
  if (state == nullptr) return long_ago;
  if (state->fleet) return state->fleet->time;
  const Group* group = state->table.find(run.device);
  return std::max(group != nullptr ? group->watermark.time : long_ago,
                  run.accepted.watermark(state->query.max_delay));
}

// Null if another lane has it.
const QueryState* Lookout::leading_query() const {
  const auto found = std::ranges::find(queries_, leading_place_, &QueryState::place);
  return found == queries_.end() ? nullptr : *found;
}

Sightings Lookout::device(std::string_view id, const Clock& now) const {
  Sightings seen;
  for (const QueryState* state : queries_) {
    if (auto view = view_device(*state, id, now))
      seen.views.emplace_back(std::move(*view)).windows = view_windows(*state, id);
  }
  if (const SetAsideNote* note = notes_.find(id)) seen.notes.push_back(*note);
  return seen;
}

Sightings Lookout::activity(const std::string& watched, Time since, const Clock& now) {
  Sightings seen{.samples = sampler_.since(std::max(since, now.wall - Sampler::span))};
  if (const QueryState* state = leading_query(); state != nullptr && !state->query.by_arrival)
    seen.views = laggards_.look(*state, now);
  const auto& notes = notes_.newest_first();
  std::copy_n(notes.begin(), std::min(notes.size(), Sightings::most_notes),
              std::back_inserter(seen.notes));
  if (watched.empty()) return seen;
  const Watch& kept = watch(watched, now);
  seen.watched_samples.assign(kept.samples.begin(), kept.samples.end());
  seen.watched_panes.assign(kept.panes.begin(), kept.panes.end());
  return seen;
}

Sightings Lookout::search(std::string_view part) const {
  Sightings seen;
  std::size_t searched = 0;
  const auto consider = [&](const std::string& device) {
    if (!seen.is_complete || device.empty()) return;
    if (contains_in_any_case(device, part) && std::ranges::count(seen.names, device) == 0)
      seen.names.push_back(device);
    seen.is_complete = seen.names.size() <= Sightings::most_names && ++searched < most_searched_;
  };
  const QueryState* state = leading_query();
  if (state != nullptr && state->query.is_fleet()) {
    state->fleet->for_each([&](const FleetWatermark::Heard& heard) { consider(heard.device); });
  } else if (state != nullptr) {
    // From the device of that very name, if there is one, so that it is among the matches.
    visit_ids(state->table, part, most_searched_, consider);
  }
  for (const SetAsideNote& note : notes_.newest_first()) consider(note.device);
  return seen;
}

}  // namespace tidemark
