#pragma once

#include "pipeline/engine/lane.hpp"
#include "pipeline/engine/partials.hpp"
#include "pipeline/query/selector.hpp"

namespace tidemark {

// Keeps the windows of the fleet queries. It takes the shards' partials in the order of the log.
class Combiner final : public Lane {
 public:
  Combiner(const Rules& rules, ResultSink& sink, std::shared_ptr<PartialsExchange> exchange);

  void apply(const Clock& clock, const Batch& batch) override;
  [[nodiscard]] bool is_ready() const override { return exchange_->can_take(); }

 private:
  [[nodiscard]] bool owns(HashedText /*key*/) const override { return true; }
  void add(const Partials& partials, const Partials::Share& share);
  const Event& turn_to(const Partials::Taken& reading);

  const std::shared_ptr<PartialsExchange> exchange_;
  std::vector<Selector> selectors_;  // One for each engine.
};

}  // namespace tidemark
