#pragma once

#include <optional>
#include <span>

#include "pipeline/bytes.hpp"
#include "protocols/security/token_table.hpp"

// The HTTP API that the SDKs of Segment and RudderStack speak. Their fields are the `segment`
// preset.
namespace tidemark {

// The most that is read to find a write key. Segment's own limit on a batch is half of it.
inline constexpr std::uint64_t write_key_search_bytes = 1 * MiB;

// The `type` that the path implies, which is empty for a batch. Nothing for another API's path.
std::optional<std::string_view> segment_call_type(std::string_view path);

// Overwrites every write key, as records may be forwarded as they came. Returns the credential of
// the last or else the first, if there are `tokens` and it is among them.
std::shared_ptr<const Credential> take_write_key(std::span<char> body, const TokenTable* tokens);

}  // namespace tidemark
