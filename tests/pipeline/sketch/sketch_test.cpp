#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>

#include "pipeline/hash.hpp"
#include "pipeline/sketch/distinct_sketch.hpp"
#include "pipeline/sketch/quantile_sketch.hpp"
#include "tests/support/random.hpp"

namespace tidemark {
namespace {

template <typename Sketch>
Sketch sketch_of(const auto& values) {
  Sketch sketch;
  for (const auto value : values) sketch.add(value);
  return sketch;
}

QuantileSketch quantiles_of(const std::vector<double>& values) {
  return sketch_of<QuantileSketch>(values);
}

std::string stored(const auto& sketch) {
  ByteWriter writer;
  sketch.save(writer);
  return writer.take();
}

template <typename Sketch>
Sketch loaded(std::string_view bytes) {
  ByteReader reader(bytes);
  Sketch sketch;
  sketch.load(reader);
  return sketch;
}

// Deals the values, last first, to parts of very different sizes, and merges those.
template <typename Sketch>
void expect_same_in_parts(const auto& values, test::Random& random) {
  std::array<Sketch, 12> parts;
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    parts.at(std::countr_zero(random.below(2048) | 2048)).add(*value);
  }
  Sketch merged;
  const std::size_t first = random.below(parts.size());
  for (std::size_t step = 0; step < parts.size(); ++step) {
    merged.merge(parts.at((first + step) % parts.size()));
  }
  const auto whole = sketch_of<Sketch>(values);
  EXPECT_TRUE(stored(merged) == stored(whole)) << values.size();
  EXPECT_EQ(merged.size_bytes(), whole.size_bytes());

  const auto restored = loaded<Sketch>(stored(whole));
  EXPECT_TRUE(restored.export_json() == whole.export_json());
  EXPECT_EQ(restored.size_bytes(), whole.size_bytes());
  if constexpr (std::same_as<Sketch, DistinctSketch>) {
    EXPECT_EQ(merged.count(), whole.count());
    EXPECT_EQ(restored.count(), whole.count());
  }
}

double any_finite_double(test::Random& random) {
  return std::ldexp(static_cast<double>(random.between(-(1LL << 52), 1LL << 52)),
                    static_cast<int>(random.between(-1126, 971)));
}

TEST(QuantileSketch, HasNoQuantileAndNoHeapWhenEmpty) {
  EXPECT_TRUE(std::isnan(QuantileSketch().quantile(0.5)));
  EXPECT_EQ(QuantileSketch().size_bytes(), 0);
  EXPECT_EQ(QuantileSketch().export_json(), "[]");
}

TEST(QuantileSketch, TakesTheNearestRank) {
  QuantileSketch sketch;
  for (int value = 1; value <= 100; ++value) sketch.add(value);
  for (int percent = 1; percent <= 100; ++percent) {
    EXPECT_EQ(sketch.quantile(percent / 100.0), percent);
  }
  EXPECT_EQ(sketch.quantile(0), 1);
  EXPECT_EQ(sketch.quantile(0.501), 51);
}

TEST(QuantileSketch, IsWithinOnePercentOfAnyDouble) {
  test::Random random(1);
  std::vector values{0.0, -0.0, DBL_MAX, -DBL_MAX, DBL_MIN, DBL_TRUE_MIN, -DBL_TRUE_MIN};
  values.push_back(std::nextafter(DBL_MIN, 0));
  while (values.size() < 4000) values.push_back(any_finite_double(random));
  const QuantileSketch sketch = quantiles_of(values);
  std::ranges::sort(values);
  for (std::size_t rank = 1; rank <= values.size(); ++rank) {
    const double truth = values[rank - 1];
    const double error = std::abs(sketch.quantile(static_cast<double>(rank) / 4000) - truth);
    ASSERT_LE(error * 128, std::abs(truth)) << truth;
  }
}

TEST(QuantileSketch, ExportsRoundedValuesWithTheirCounts) {
  EXPECT_EQ(quantiles_of({21.5, 0, -3, 21.52, 1001, -0.0}).export_json(),
            "[[-3,1],[0,2],[21.5,2],[1000,1]]");
}

TEST(QuantileSketch, DoesNotDependOnTheOrderOfAddsAndMerges) {
  test::Random random(2);
  for (const int count : {0, 1, 10, 100, 20'000}) {
    std::vector<double> values(count);
    for (double& value : values) value = static_cast<double>(random.between(-900, 9000)) / 7;
    expect_same_in_parts<QuantileSketch>(values, random);
  }
}

TEST(QuantileSketch, RefusesImpossibleStoredBytes) {
  const std::string good = stored(quantiles_of({1, 2}));
  const std::string one_bucket = good.substr(0, 12);
  const std::array bads{good.substr(0, 19), one_bucket + good.substr(4, 8),
                        one_bucket + std::string(8, '\xFF')};
  for (const std::string& bad : bads) {
    EXPECT_THROW(loaded<QuantileSketch>(bad), std::runtime_error);
  }
}

TEST(DistinctSketch, IsExactWhileSmall) {
  DistinctSketch sketch;
  EXPECT_EQ(sketch.size_bytes(), 0);
  for (std::size_t count = 0; count <= DistinctSketch::most_exact; ++count) {
    ASSERT_EQ(sketch.count(), count);
    sketch.add(hash_together(count));
    sketch.add(hash_together(count / 2));
  }
  EXPECT_GT(sketch.count(), DistinctSketch::most_exact);
}

TEST(DistinctSketch, IsWithinOnePercentIn99RunsOf100WithNoBias) {
  constexpr int runs = 100;
  // The classic estimator changes its method at 327,680, and is biased around there.
  const std::array counts{8200, 20'000, 70'000, 200'000, 330'000, 600'000};
  std::array<int, counts.size()> misses{};
  std::array<double, counts.size()> bias{};
  for (int run = 0; run < runs; ++run) {
    DistinctSketch sketch;
    int added = 0;
    for (std::size_t index = 0; index < counts.size(); ++index) {
      while (added < counts.at(index)) sketch.add(hash_together(run, added++));
      const double error = sketch.count() / added - 1;
      misses.at(index) += std::abs(error) > 0.01 ? 1 : 0;
      bias.at(index) += error / runs;
    }
  }
  for (const int missed : misses) EXPECT_LE(missed, 1);
  for (const double mean : bias) EXPECT_NEAR(mean, 0, 0.001);
}

TEST(DistinctSketch, DoesNotDependOnTheOrderOfAddsAndMerges) {
  test::Random random(3);
  for (const std::size_t count : {0, 1, 10, 5000, 13'000, 14'000, 60'000}) {
    std::vector<std::uint64_t> hashes(count);
    for (std::uint64_t& hash : hashes) hash = hash_together(random.below(count));
    expect_same_in_parts<DistinctSketch>(hashes, random);
  }
}

TEST(DistinctSketch, ExportsHashesInOrder) {
  EXPECT_EQ(sketch_of<DistinctSketch>(std::array{~0ULL, 0ULL, 0xABULL, 0ULL}).export_json(),
            R"({"hashes":"000000000000000000000000000000abffffffffffffffff"})");
}

TEST(DistinctSketch, RefusesImpossibleStoredBytes) {
  DistinctSketch sketch;
  for (int value = 0; value < 9000; ++value) sketch.add(hash_together(value));
  std::string bytes = stored(sketch);
  bytes.back() = 48;
  EXPECT_THROW(loaded<DistinctSketch>(bytes), std::runtime_error);
  bytes.pop_back();
  EXPECT_THROW(loaded<DistinctSketch>(bytes), std::runtime_error);
}

}  // namespace
}  // namespace tidemark
