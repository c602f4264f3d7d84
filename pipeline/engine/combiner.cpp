#include "pipeline/engine/combiner.hpp"

namespace tidemark {

Combiner::Combiner(const Rules& rules, ResultSink& sink, std::shared_ptr<PartialsExchange> exchange)
    : Lane(rules, rules.shards, sink), exchange_(std::move(exchange)) {
  for (std::uint32_t place = 0; place < rules.queries.size(); ++place) {
    if (!rules.queries[place].is_fleet()) continue;
    add_engine(place);
    selectors_.emplace_back(rules.queries[place], fields_);
  }
}

void Combiner::apply(const Clock& clock, const Batch& batch) {
  struct Progress {
    std::size_t runs = 0;
    std::size_t shares = 0;
  };
  const std::vector<Partials> of_shards = exchange_->take();
  std::vector<Progress> progress(of_shards.size());
  share_out_memory(0);
  const auto is_new = [](const Run& run) { return !run.duplicate; };
  for_each_visit(clock, batch, is_new, [&](const Visit& visit) {
    fields_.begin_run(batch, visit.runs.front());
    const std::uint32_t shard = shard_of(fields_.device().hash, rules_.shards);
    const Partials& partials = of_shards[shard];
    for_each_run(visit, [&](std::span<const Event> events) {
      const auto& [times, shares_end] = partials.runs[progress[shard].runs++];
      for (std::size_t& next = progress[shard].shares; next < shares_end; ++next)
        add(partials, partials.shares[next]);
      if (lookout_.run_has_set_aside()) lookout_.end_run({fields_.device(), events, times});
      if (times.empty()) return;
      for (QueryEngine& engine : engines_) {
        if (!engine.state().query.by_arrival) engine.hear_fleet(fields_.device(), times);
      }
    });
  });
}

void Combiner::add(const Partials& partials, const Partials::Share& share) {
  QueryEngine& engine = engines_[share.query];
  Selector& selector = selectors_[share.query];
  const Event& first = turn_to(share.reading);
  const Totals* totals = share.totals == Partials::none ? nullptr : &partials.totals[share.totals];
  Reading reading = selector.read(first);
  if (engine.state().query.by_arrival) reading.time = engine.arrival();

  Group* const group = engine.enter(selector.key(first));
  static const auto only_series = HashedText::of("");
  Reason reason = Reason::over_limit;
  if (group != nullptr) {
    reason = totals != nullptr ? engine.counter().add(*group, only_series, reading.time, *totals)
                               : engine.counter().add(*group, only_series, reading);
  }
  if (reason == Reason::none) {
    fates(engine.state().place)[Fate::counted] += totals != nullptr ? totals->readings : 1;
    return;
  }
  set_aside_from_query(reason, engine, group, first);
  for (auto next = share.reading.next; next != Partials::none; next = partials.folded[next].next) {
    set_aside_from_query(reason, engine, group, turn_to(partials.folded[next]));
  }
}

const Event& Combiner::turn_to(const Partials::Taken& reading) {
  fields_.use_fields(reading.fields);
  return fields_.batch().events[reading.event];
}

}  // namespace tidemark
