#include "pipeline/storage/damage.hpp"

#include <fmt/format.h>

#include "pipeline/bytes.hpp"

namespace tidemark {

std::string Damage::describe() const {
  if (bytes == 0)
    return fmt::format("{} is cut or missing at byte {}: {}", file, offset, consequence);
  return fmt::format("{} has {} damaged bytes at byte {}: {}", file, bytes, offset, consequence);
}

std::optional<std::string> move_aside(Folder& folder, const Damage& damage) {
  const auto source = damage.bytes > 0 ? folder.open(damage.file) : nullptr;
  if (!source) return std::nullopt;
  auto name = fmt::format("{}{}-{}", damaged_prefix, damage.file, damage.offset);
  const auto copy = folder.create(name, Caching::usual);
  if (!copy) return std::nullopt;
  for (std::uint64_t done = 0; done < damage.bytes; done += MiB) {
    const std::string block =
        source->read(damage.offset + done, std::min(MiB, damage.bytes - done));
    const std::string_view view = block;
    if (!copy->write(done, {&view, 1})) {
      folder.remove(name);
      return std::nullopt;
    }
  }
  copy->sync();
  folder.sync();
  return name;
}

}  // namespace tidemark
