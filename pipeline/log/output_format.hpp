#pragma once

#include <memory>
#include <string>

#include "pipeline/engine/results.hpp"

namespace tidemark {

// Turns each result into one line. The text stays valid until the next call.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual std::string_view encode(const Pane& pane) = 0;
  virtual std::string_view encode(const SideRecord& record) = 0;
};

struct LineIdentity {
  std::string_view text;  // The same for all panes of one window, and else unique.
  bool revises;           // An earlier pane must arrive first.
};

// What the pipeline needs to know of the format that goes upstream.
struct OutputFormat {
  std::unique_ptr<Encoder> (*make_encoder)(const Rules& rules);
  LineIdentity (*identify)(std::string_view line);
};

}  // namespace tidemark
