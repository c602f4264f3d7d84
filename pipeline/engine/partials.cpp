#include "pipeline/engine/partials.hpp"

namespace tidemark {
namespace {

// Partials are not counted among the bytes in flight, so few may wait.
constexpr std::size_t most_batches_ahead = 8;

}  // namespace

void PartialsExchange::put(std::uint32_t shard, Partials partials) {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [&] { return has_room(shard); });
  waiting_[shard].push_back(std::move(partials));
  const bool is_last = has_all();
  lock.unlock();
  if (is_last) arrivals_.notify_one();
}

std::vector<Partials> PartialsExchange::take() {
  std::vector<Partials> all;
  all.reserve(waiting_.size());
  std::unique_lock lock(mutex_);
  arrivals_.wait(lock, [&] { return has_all(); });
  for (auto& waiting : waiting_) {
    all.push_back(std::move(waiting.front()));
    waiting.pop_front();
  }
  lock.unlock();
  room_.notify_all();
  return all;
}

bool PartialsExchange::can_put(std::uint32_t shard) const {
  const std::scoped_lock lock(mutex_);
  return has_room(shard);
}

bool PartialsExchange::can_take() const {
  const std::scoped_lock lock(mutex_);
  return has_all();
}

bool PartialsExchange::has_room(std::uint32_t shard) const {
  return waiting_[shard].size() < most_batches_ahead;
}

bool PartialsExchange::has_all() const {
  return std::ranges::none_of(waiting_, [](const auto& waiting) { return waiting.empty(); });
}

}  // namespace tidemark
