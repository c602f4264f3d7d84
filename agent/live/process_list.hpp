#pragma once

#include <span>

namespace tidemark {

// Any user of the host can read a command line. This overwrites, in the arguments of `main`, what
// could be secret: headers' values, and all that follows a URL's host.
void hide_secrets(std::span<char*> arguments);

}  // namespace tidemark
