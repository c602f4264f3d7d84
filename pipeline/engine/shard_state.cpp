#include "pipeline/engine/shard.hpp"

namespace tidemark {
namespace {

// Small parts bound both the memory of a checkpoint and what one damaged byte costs.
constexpr std::size_t part_bytes = 64 * KiB;

enum class Item : std::uint8_t { summary, device, windows, ids };

// Opens every part.
struct Saver {
  std::uint32_t index;
  std::uint32_t shards;
};

// Gathers whole items into parts.
class PartWriter {
 public:
  PartWriter(Saver saver, const std::function<void(StatePart)>& put) : saver_(saver), put_(put) {}

  ByteWriter& begin(Item item) {
    if (writer_.size() >= part_bytes) finish();
    if (writer_.size() == 0) writer_(saver_);
    writer_(item);
    if (item == Item::windows) ++devices_;
    return writer_;
  }

  void finish() { put_({writer_.take(), std::exchange(devices_, 0)}); }

 private:
  Saver saver_;
  const std::function<void(StatePart)>& put_;
  ByteWriter writer_;
  std::uint32_t devices_ = 0;
};

void save_device(const Device& device, ByteWriter& write) {
  write(device.id);
  Device::stored_fields(device, write);
}

// A device with many windows takes several items, each of which says where it stands among them.
void save_windows(const Device& device, const NameTable& names, PartWriter& parts) {
  constexpr std::uint32_t windows_per_item = 1024;
  std::uint32_t saved = 0;
  auto next = device.intervals.begin();
  do {
    ByteWriter& write = parts.begin(Item::windows);
    save_device(device, write);
    const std::uint32_t before = saved;
    auto interval = next;
    for (; next != device.intervals.end() && saved - before < windows_per_item; ++next) {
      saved += static_cast<std::uint32_t>(next->second.size());
    }
    write(before, device.windows, static_cast<std::uint32_t>(std::distance(interval, next)));
    for (; interval != next; ++interval) {
      write(interval->first, static_cast<std::uint32_t>(interval->second.size()));
      for (const Window& window : interval->second) {
        write(names.text(window.name), window.totals, window.changed_at, window.panes_sent);
      }
    }
  } while (next != device.intervals.end());
}

void save_ids(std::string_view device, const SeenIds::OfDevice& ids, PartWriter& parts) {
  constexpr std::size_t most_per_item = part_bytes / sizeof(SeenIds::OfDevice::value_type);
  auto id = ids.begin();
  for (std::size_t left = ids.size(); left > 0;) {
    const auto count = static_cast<std::uint32_t>(std::min(left, most_per_item));
    ByteWriter& write = parts.begin(Item::ids);
    write(device, count);
    for (std::uint32_t written = 0; written < count; ++written, ++id) write(id->first, id->second);
    left -= count;
  }
}

}  // namespace

void Shard::save(const std::function<void(StatePart)>& put) {
  PartWriter parts({index_, rules_.shards}, put);
  const auto save_summary = [&] {
    parts.begin(Item::summary)(side_records_, floor_, floor_resets_, wall_at_zero_);
  };
  // The summary and each device's watermark stand twice, in different parts. Without them, what a
  // device had already reported could not be told from what it had not.
  save_summary();
  table_.for_each([&](Device& device) { save_device(device, parts.begin(Item::device)); });
  parts.finish();
  table_.for_each([&](Device& device) { save_windows(device, table_.names, parts); });
  for (const auto& [device, ids] : ids_.devices()) save_ids(device, ids, parts);
  save_summary();
  parts.finish();
}

void Shard::load(std::string_view part) {
  ByteReader reader(part);
  const auto saver = reader.read<Saver>();
  if (saver.shards == rules_.shards && saver.index != index_) return;
  while (!reader.done()) {
    switch (reader.read<Item>()) {
      case Item::summary:
        load_summary(reader, saver.shards);
        break;
      case Item::device:
        load_device(reader, false);
        break;
      case Item::windows:
        load_device(reader, true);
        break;
      case Item::ids:
        load_ids(reader);
        break;
    }
  }
}

void Shard::load_summary(ByteReader& reader, std::uint32_t shards) {
  std::uint64_t side_records = 0;
  Time floor;

  reader(side_records, floor, floor_resets_, wall_at_zero_);
  // With another shard count, go on above every `seq` and every floor of the old shards.
  side_records_ =
      std::max(side_records_, (side_records * shards + rules_.shards - 1) / rules_.shards);
  floor_ = std::max(floor_, floor);
}

void Shard::load_device(ByteReader& reader, bool with_windows) {
  const auto id = HashedText::of(reader.read<std::string_view>());
  Device elsewhere;
  Device* device = owns(id) ? table_.find(id) : &elsewhere;
  if (device == nullptr) {
    device = &table_.add(id);
  } else if (device != &elsewhere) {
    table_.take(*device);
  }
  Device::stored_fields(*device, reader);
  const bool is_whole =
      with_windows && load_windows(reader, device == &elsewhere ? nullptr : device);
  // This stands only if the rest of its windows never come, and the generation is then a new one.
  if (!is_whole) device->generation = rules_.generation;
  if (device != &elsewhere) table_.shelve(*device);
}

// Returns whether the device now has them all. With no device, it only passes over them.
bool Shard::load_windows(ByteReader& reader, Device* device) {
  const auto before = reader.read<std::uint32_t>();
  const auto total = reader.read<std::uint32_t>();
  if (device != nullptr && device->windows != before) device = nullptr;
  for (auto intervals = reader.read<std::uint32_t>(); intervals > 0; --intervals) {
    const auto end = reader.read<Time>();
    Interval* interval = device != nullptr ? &table_.add_interval(*device, end) : nullptr;
    for (auto windows = reader.read<std::uint32_t>(); windows > 0; --windows) {
      const auto name = reader.read<std::string_view>();
      Window window;
      reader(window.totals, window.changed_at, window.panes_sent);
      if (device == nullptr) continue;
      window.name = table_.names.acquire(HashedText::of(name));
      table_.add_window(*device, *interval, window.name) = window;
      table_.names.release(window.name);
      device->unreported_from = long_ago;
    }
  }
  return device != nullptr && device->windows == total;
}

void Shard::load_ids(ByteReader& reader) {
  const auto device = HashedText::of(reader.read<std::string_view>());
  auto count = reader.read<std::uint32_t>();
  for (auto* ids = owns(device) ? &ids_.of(device, count) : nullptr; count > 0; --count) {
    const auto fingerprint = reader.read<std::uint64_t>();
    const auto seen = reader.read<SeenIds::Seen>();
    if (ids != nullptr) ids_.remember(*ids, fingerprint, seen);
  }
}

void Shard::finish_loading(const Clock& clock, bool incomplete) {
  clock_ = clock;
  table_.newcomer_bytes = 0;
  state_was_lost_ = incomplete;
  for (Device* device : table_.select([&](const Device& each) { return has_lost_state(each); })) {
    table_.take(*device);
    table_.release_through(*device, never);
    table_.shelve(*device);
  }
  schedule_all();
}

}  // namespace tidemark
