#pragma once

namespace tidemark {

// Sends the log to standard error: one line for each message, with no control characters. If that
// is systemd's journal, each line opens with its priority in place of the program and the level.
void start_logging();

}  // namespace tidemark
