#include "pipeline/query/lookup_table.hpp"

#include "pipeline/events/packed_fields.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t bytes_per_row = 144;

}  // namespace

bool LookupTable::add(std::string_view device, const std::vector<std::string>& cells) {
  std::string row;
  for (const std::string& cell : cells) pack_field(row, cell.empty() ? FieldText{} : cell);
  return add_row(device, row);
}

bool LookupTable::add_row(std::string_view device, std::string_view row) {
  if (!rows_.emplace(device, row).second) return false;
  bytes_ += bytes_per_row + device.size() + row.size();
  return true;
}

std::string_view LookupTable::row(HashedText device) const {
  const auto found = rows_.find(device);
  return found == rows_.end() ? std::string_view() : found->second;
}

std::string LookupTable::save() const {
  ByteWriter write;
  write(columns_);
  for (const auto& [device, row] : rows_) write(device, row);
  return write.take();
}

std::shared_ptr<const LookupTable> LookupTable::load(std::string_view bytes) {
  if (bytes.empty()) return nullptr;
  ByteReader reader(bytes);
  auto table = std::make_shared<LookupTable>(reader.read<std::vector<std::string>>());
  while (!reader.done()) {
    const auto device = reader.read<std::string_view>();
    table->add_row(device, reader.read<std::string_view>());
  }
  return table;
}

}  // namespace tidemark
