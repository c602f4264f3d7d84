#include <gtest/gtest.h>

#include "pipeline/events/batch_builder.hpp"
#include "pipeline/runtime/pipeline.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark::test {
namespace {

// Stops any thread that comes to it while it is shut.
struct Gate {
  void pass() {
    if (!is_shut) return;
    holds_one = true;
    is_shut.wait(true);
  }
  void open() {
    is_shut = false;
    is_shut.notify_all();
  }

  std::atomic<bool> is_shut = false;
  std::atomic<bool> holds_one = false;
};

Gate* encoder_gate = nullptr;

class GatedEncoder final : public Encoder {
  static std::string_view line() {
    static const std::string text = std::string(1000, 'x') + "\n";
    encoder_gate->pass();
    return text;
  }
  std::string_view encode(const Pane&) override { return line(); }
  std::string_view encode(const Alert&) override { return line(); }
  std::string_view encode(const ForwardedRecord&) override { return line(); }
  std::string_view encode(const SideRecord&) override { return line(); }
};

class AbsentCollector final : public Destination {
  Outcome send(std::string_view, std::string_view) override {
    return {Outcome::Status::unavailable, "it is away"};
  }
  void cancel() override {}
  [[nodiscard]] std::string name() const override { return "the collector"; }
};

// A real folder, in which the making of some files can be held up, and which can seem full.
class GatedFolder final : public Folder {
 public:
  explicit GatedFolder(const std::filesystem::path& path)
      : real_(open_folder(path, Access::exclusive)) {}

  std::unique_ptr<File> create(const std::string& name, Caching caching) override {
    if (name.starts_with("journal-")) journal.pass();
    if (name.starts_with("checkpoint")) checkpoint.pass();
    if (name.starts_with("outbox-")) {
      outbox.pass();
      if (outbox_is_full) {
        ++refusals;
        return nullptr;
      }
    }
    return real_->create(name, caching);
  }
  std::unique_ptr<File> open(const std::string& name) override { return real_->open(name); }
  void rename(const std::string& from, const std::string& to) override { real_->rename(from, to); }
  void remove(const std::string& name) override { real_->remove(name); }
  void sync() override { real_->sync(); }
  std::map<std::string, std::uint64_t> list(std::string_view prefix) override {
    return real_->list(prefix);
  }
  std::uint64_t free_bytes() override { return real_->free_bytes(); }
  std::uint64_t capacity_bytes() override { return real_->capacity_bytes(); }

  Gate journal;
  Gate checkpoint;
  Gate outbox;
  std::atomic<bool> outbox_is_full = false;
  std::atomic<int> refusals = 0;

 private:
  std::unique_ptr<Folder> real_;
};

class ProgressTest : public testing::Test {
 protected:
  ProgressTest() { encoder_gate = &encoder; }
  ~ProgressTest() override {
    for (Gate* gate : {&encoder, &folder.journal, &folder.checkpoint, &folder.outbox}) gate->open();
    pipeline.stop();
    std::filesystem::remove_all(path);
  }

  static void wait_for(const auto& condition) {
    const auto deadline = Steady::now() + 2min;
    while (!condition()) {
      ASSERT_LT(Steady::now(), deadline);
      std::this_thread::sleep_for(1ms);
    }
  }

  void start() { pipeline.start(2min); }
  // Each makes a line of side output.
  void send_invalid_records(int count) {
    BatchBuilder builder;
    builder.begin_upload();
    while (count-- > 0) builder.add_invalid("why", "what");
    pipeline.inlet().submit({.batch = builder.take(), .senders = 1, .done = [](Hindrance) {}});
  }
  std::optional<Sightings> ask() {
    return pipeline.ask([](Lookout& lookout, const Clock&) { return lookout.search(""); });
  }
  void expect_to_be_noticed(Gate& gate) {
    start();
    gate.is_shut = true;
    send_invalid_records(1);
    wait_for([&] { return gate.holds_one.load(); });
    std::ignore = pipeline.is_making_progress(0ms);
    for (int look = 0; look < 3; ++look) EXPECT_FALSE(pipeline.is_making_progress(0ms));
    EXPECT_TRUE(pipeline.is_making_progress(1h));
    gate.open();
    wait_for([&] { return pipeline.is_making_progress(0ms); });
  }

  const std::filesystem::path path = testing::TempDir() + "tidemark-" + std::to_string(::getpid());
  Gate encoder;
  GatedFolder folder{path};
  AbsentCollector collector;
  Pipeline pipeline{{.format = {[](const Rules&) -> std::unique_ptr<Encoder> {
                                  return std::make_unique<GatedEncoder>();
                                },
                                ndjson_format().identify}},
                    folder,
                    {{&collector, &collector}}};
};

TEST_F(ProgressTest, AStuckSequencerIsNoticed) { expect_to_be_noticed(folder.journal); }
TEST_F(ProgressTest, AStuckShardIsNoticed) { expect_to_be_noticed(encoder); }
TEST_F(ProgressTest, AStuckWriterIsNoticed) { expect_to_be_noticed(folder.outbox); }

TEST_F(ProgressTest, RecoveringAndIdlingAreNotBeingStuck) {
  folder.checkpoint.is_shut = true;
  pipeline.start(0ms);
  wait_for([&] { return folder.checkpoint.holds_one.load(); });
  EXPECT_EQ(pipeline.status().hindrance, Hindrance::recovering);
  EXPECT_FALSE(ask());
  for (int look = 0; look < 3; ++look) EXPECT_TRUE(pipeline.is_making_progress(0ms));

  folder.checkpoint.open();
  wait_for([&] { return pipeline.status().hindrance == Hindrance::none; });
  int in_a_row = 0;
  wait_for([&] { return (in_a_row = pipeline.is_making_progress(0ms) ? in_a_row + 1 : 0) == 100; });
}

TEST_F(ProgressTest, AShardThatAFullDiskHoldsUpIsNotStuckAndIsNotWaitedFor) {
  start();
  folder.outbox_is_full = true;
  send_invalid_records(10'000);
  wait_for([&] { return folder.refusals > 0; });
  EXPECT_FALSE(ask().value_or(Sightings{}).is_complete);
  for (int look = 0; look < 3; ++look) {
    wait_for([&, before = folder.refusals.load()] { return folder.refusals > before + 1; });
    EXPECT_TRUE(pipeline.is_making_progress(0ms));
    EXPECT_FALSE(ask().value_or(Sightings{}).is_complete);
  }
  folder.outbox_is_full = false;
  wait_for([&] { return ask().value_or(Sightings{.is_complete = false}).is_complete; });
}

TEST(OutboxClock, AgesStayAboutRightThroughALongOutage) {
  OutboxClock clock;
  constexpr std::uint64_t posts = 20'000;
  for (std::uint64_t post = 0; post < posts; ++post) clock.note(post + 1, 0, 1s * post);
  const Duration now = 1s * posts;
  EXPECT_EQ(clock.age_after(0, now), now);
  for (std::uint64_t delivered = 1000; delivered < posts; delivered += 1000) {
    const Duration error = clock.age_after(delivered, now) - (now - 1s * delivered);
    EXPECT_TRUE(error >= 0s && error < now / 100) << delivered << ": " << error.count();
  }
  EXPECT_EQ(clock.age_after(posts, now), 0s);
}

}  // namespace
}  // namespace tidemark::test
