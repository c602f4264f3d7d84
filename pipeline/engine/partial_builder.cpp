#include "pipeline/engine/partial_builder.hpp"

namespace tidemark {
namespace {

constexpr std::size_t most_open_series = 32;
// Totals are larger than events, so a run may make only so many, and a short one makes none.
constexpr std::size_t events_per_totals = 4;

// Sessions and count windows depend on each reading's time or turn, and so do `first` and `last`,
// whose time of arrival only the combiner knows.
bool can_fold(const Query& query) {
  const auto is_timed = [](const std::string& name) { return name == "first" || name == "last"; };
  return query.kind == WindowKind::grid &&
         !(query.by_arrival && std::ranges::any_of(query.aggregates, is_timed));
}

}  // namespace

PartialBuilder::PartialBuilder(const Query& query, std::uint32_t place, const RecordFields& fields)
    : fields_(fields),
      selector_(query, fields),
      grid_(query),
      place_(place),
      by_arrival_(query.by_arrival),
      can_fold_(can_fold(query)),
      per_record_(query.per_record) {}

void PartialBuilder::begin_run(std::size_t events) {
  open_.clear();
  totals_left_ = can_fold_ ? events / events_per_totals : 0;
}

void PartialBuilder::add(const Event& reading, Partials& partials) {
  const Partials::Taken taken{static_cast<std::uint32_t>(&reading - fields_.batch().events.data()),
                              fields_.fields()};
  const auto next_share = static_cast<std::uint32_t>(partials.shares.size());
  if (totals_left_ == 0 && open_.empty()) {
    partials.shares.push_back({taken, place_});
    return;
  }

  const Open own{per_record_ ? 0 : reading.name, selector_.tags_version(),
                 by_arrival_ ? Time{} : grid_.slice_of(reading.time).bounds.start, next_share,
                 Partials::none};
  Open* open = find_open(own.name);
  if (open != nullptr && open->slice == own.slice && open->tags_version == own.tags_version &&
      partials.shares[open->share].totals != Partials::none) {
    Partials::Share& share = partials.shares[open->share];
    partials.totals[share.totals].add(selector_.read(reading));
    const auto folded = static_cast<std::uint32_t>(partials.folded.size());
    (open->last_folded == Partials::none ? share.reading : partials.folded[open->last_folded])
        .next = folded;
    open->last_folded = folded;
    partials.folded.push_back(taken);
    return;
  }

  Partials::Share& share = partials.shares.emplace_back(Partials::Share{taken, place_});
  if (open == nullptr && open_.size() < most_open_series) open = &open_.emplace_back();
  if (open == nullptr) return;
  *open = own;
  if (totals_left_ == 0) return;
  --totals_left_;
  share.totals = static_cast<std::uint32_t>(partials.totals.size());
  partials.totals.emplace_back().add(selector_.read(reading));
}

PartialBuilder::Open* PartialBuilder::find_open(TextId name) {
  for (Open& open : open_) {
    if (open.name == name) return &open;
  }
  return nullptr;
}

}  // namespace tidemark
