#include "pipeline/sketch/distinct_sketch.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tidemark {

void DistinctSketch::add(std::uint64_t hash) {
  if (auto* hashes = std::get_if<SortedWords>(&state_)) {
    hashes->add<0>(hash);
    if (hashes->size() > most_exact) estimator();
  } else {
    std::get<HyperLogLog>(state_).add(hash);
  }
}

void DistinctSketch::merge(const DistinctSketch& other) {
  const auto* other_hashes = std::get_if<SortedWords>(&other.state_);
  auto* hashes = std::get_if<SortedWords>(&state_);
  if (other_hashes == nullptr) {
    estimator().merge(std::get<HyperLogLog>(other.state_));
  } else if (hashes == nullptr) {
    for (const std::uint64_t hash : other_hashes->words()) add(hash);
  } else {
    hashes->merge<0>(*other_hashes);
    if (hashes->size() > most_exact) estimator();
  }
}

double DistinctSketch::count() const {
  if (const auto* hashes = std::get_if<SortedWords>(&state_)) {
    return static_cast<double>(hashes->size());
  }
  // The bound is known, and keeps the count from falling as it turns into an estimate.
  return std::max(std::round(std::get<HyperLogLog>(state_).estimate()), most_exact + 1.0);
}

std::size_t DistinctSketch::size_bytes() const {
  const auto* hashes = std::get_if<SortedWords>(&state_);
  return hashes != nullptr ? hashes->size_bytes() : HyperLogLog::register_count;
}

void DistinctSketch::save(ByteWriter& writer) const {
  writer(static_cast<std::uint8_t>(state_.index()));
  std::visit([&](const auto& state) { state.save(writer); }, state_);
}

void DistinctSketch::load(ByteReader& reader) {
  if (reader.read<std::uint8_t>() != 0) {
    state_.emplace<HyperLogLog>().load(reader);
    return;
  }
  SortedWords hashes;
  hashes.load<0>(reader);
  if (hashes.size() > most_exact) throw std::runtime_error("a stored distinct sketch is too long");
  state_ = std::move(hashes);
}

std::string DistinctSketch::export_json() const {
  if (const auto* hashes = std::get_if<SortedWords>(&state_)) {
    return fmt::format(R"({{"hashes":"{:016x}"}})", fmt::join(hashes->words(), ""));
  }
  std::string json = R"({"registers":")";
  for (const std::uint8_t rank : std::get<HyperLogLog>(state_).registers()) {
    json += static_cast<char>(rank < 26 ? 'A' + rank : 'a' + rank - 26);
  }
  return json + R"("})";
}

// Gives up counting exactly, if that has not happened yet.
HyperLogLog& DistinctSketch::estimator() {
  if (const auto* hashes = std::get_if<SortedWords>(&state_)) {
    HyperLogLog registers;
    for (const std::uint64_t hash : hashes->words()) registers.add(hash);
    state_ = std::move(registers);
  }
  return std::get<HyperLogLog>(state_);
}

}  // namespace tidemark
