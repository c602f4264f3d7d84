#pragma once

#include <functional>
#include <span>
#include <string>

namespace tidemark {

// Fills some of the space and returns how much: 0 at the end.
using Read = std::function<std::size_t(std::span<char>)>;

// Streams a file, or standard input for `-`, undoing gzip and UTF-16 on the way. `on_read` is told
// of the bytes that come from the file itself. Failures throw std::runtime_error.
Read open_text(const std::string& path, const std::function<void(std::size_t)>& on_read = {});

}  // namespace tidemark
