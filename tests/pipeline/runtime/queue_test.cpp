#include "pipeline/runtime/queue.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "pipeline/runtime/credits.hpp"

namespace tidemark {
namespace {

// A lost wake-up, in the queue or in the credits, would hang this.
TEST(Queue, KeepsEachProducersOrderWithinItsCredits) {
  constexpr int producers = 3;
  constexpr int items = 20'000;
  struct Item {
    int producer = 0;
    int number = 0;
    Credits::Held credit;
  };
  Credits credits(8);
  Queue<Item> queue;
  std::array<std::jthread, producers> threads;
  for (int producer = 0; producer < producers; ++producer) {
    threads.at(producer) = std::jthread([&, producer] {
      for (int number = 0; number < items; ++number)
        queue.push({producer, number, credits.wait_and_take(1)});
    });
  }

  std::array<int, producers> expected{};
  for (int left = producers * items; left > 0;) {
    if (const auto item = queue.pop()) {
      EXPECT_EQ(item->number, expected.at(item->producer)++);
      EXPECT_LE(credits.used_bytes(), 8 + producers);
      --left;
    } else {
      queue.doorbell.wait_until();
    }
  }
}

}  // namespace
}  // namespace tidemark
