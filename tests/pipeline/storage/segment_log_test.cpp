#include "pipeline/storage/segment_log.hpp"

#include <gmock/gmock.h>

#include "tests/support/fake_folder.hpp"

namespace tidemark::test {
namespace {

using testing::ElementsAre;

// Six synced frames of ten items each, "0" to "5", three to a segment.
class SegmentLogTest : public testing::Test {
 protected:
  static constexpr std::size_t frame_bytes = frame_header_bytes + 1;
  static constexpr Position end{6, 60};
  const std::string first = "log-0000000000000000-0000000000000000";
  const std::string last = "log-0000000000000003-000000000000001e";

  SegmentLogTest() {
    SegmentLog log = open({});
    for (const char* payload : {"0", "1", "2", "3", "4", "5"}) {
      append(log, payload);
      log.sync();
    }
  }

  SegmentLog open(Position known_end) {
    return {folder, "log", Access::exclusive, 3 * frame_bytes, known_end};
  }
  static void append(SegmentLog& log, std::string_view payload) {
    ASSERT_TRUE(log.append({&payload, 1}, 10));
  }

  // The payloads, with the number of lost items in brackets.
  static std::string read(const SegmentLog& log) {
    std::string found;
    SegmentLog::Reader reader(log, {}, [&](const Damage& damage) {
      found += "[" + std::to_string(damage.lost.items) + "]";
    });
    while (const auto frame = reader.next()) found += frame->payload;
    return found;
  }

  void flip(const std::string& file, std::size_t offset) {
    std::string bytes = folder.contents(file);
    bytes[offset] ^= 1;
    folder.overwrite(file, bytes);
  }

  FakeFolder folder;
};

TEST_F(SegmentLogTest, AnyFlippedByteCostsItsFrameAlone) {
  for (std::size_t offset = 0; offset < 6 * frame_bytes; ++offset) {
    const std::string& file = offset < 3 * frame_bytes ? first : last;
    flip(file, offset % (3 * frame_bytes));
    EXPECT_EQ(read(open(end)), std::string("012345").replace(offset / frame_bytes, 1, "[10]"))
        << offset;
    flip(file, offset % (3 * frame_bytes));
  }
}

TEST_F(SegmentLogTest, ZeroedBytesCostTheFramesThatTheyTouch) {
  folder.overwrite(first, folder.contents(first).replace(frame_bytes - 1, 10, 10, '\0'));
  EXPECT_EQ(read(open(end)), "[20]2345");
}

TEST_F(SegmentLogTest, AMissingSegmentIsReported) {
  folder.remove(first);
  EXPECT_EQ(read(open(end)), "[30]345");
}

TEST_F(SegmentLogTest, ACutThroughWhatWasSyncedIsReportedAndTheLogGoesOn) {
  folder.overwrite(last, folder.contents(last).substr(0, frame_bytes + 20));
  SegmentLog log = open(end);
  append(log, "6");
  log.sync();
  EXPECT_EQ(read(log), "0123[20]6");
}

TEST_F(SegmentLogTest, ATornTailIsSilent) {
  folder.overwrite(last, folder.contents(last).substr(0, 2 * frame_bytes + 20));
  EXPECT_EQ(read(open({5, 50})), "01234");
}

TEST_F(SegmentLogTest, LaterFramesShowThatAGapHadBeenSynced) {
  flip(last, frame_bytes);
  EXPECT_EQ(read(open({})), "0123[10]5");
}

TEST_F(SegmentLogTest, FramesAfterATornOneGoWithIt) {
  SegmentLog log = open(end);
  append(log, "6");
  append(log, "7");
  flip("log-0000000000000006-000000000000003c", 0);
  EXPECT_EQ(read(open(end)), "012345");
}

TEST_F(SegmentLogTest, AFullDiskLeavesNothingOfTheFrame) {
  SegmentLog log = open(end);
  folder.room_bytes = 20;
  const std::string_view payload = "6";
  EXPECT_FALSE(log.append({&payload, 1}, 10));
  folder.room_bytes.reset();
  append(log, "7");
  log.sync();
  EXPECT_EQ(read(open({})), "0123457");
}

TEST_F(SegmentLogTest, TrimmingRemovesOnlyWholeSegments) {
  SegmentLog log = open(end);
  log.trim_before(2);
  EXPECT_EQ(log.size_bytes(), 6 * frame_bytes);
  log.trim_before(5);
  EXPECT_THAT(folder.list("log"), ElementsAre(testing::Key(last)));
}

}  // namespace
}  // namespace tidemark::test
