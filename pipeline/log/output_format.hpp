#pragma once

#include <memory>
#include <string>

#include "pipeline/query/rules.hpp"
#include "pipeline/windows/results.hpp"

namespace tidemark {

// Turns each result into one line. The text stays valid until the next call.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual std::string_view encode(const Pane& pane) = 0;
  virtual std::string_view encode(const Alert& alert) = 0;
  virtual std::string_view encode(const ForwardedRecord& record) = 0;
  virtual std::string_view encode(const SideRecord& record) = 0;
};

struct LineIdentity {
  std::string_view text;  // The same for lines of which the last replaces the others.
  bool revises;           // An earlier pane must arrive first.
};

// What the pipeline needs to know of the format that goes upstream.
struct OutputFormat {
  std::unique_ptr<Encoder> (*make_encoder)(const Rules& rules);
  LineIdentity (*identify)(std::string_view line);
};

}  // namespace tidemark
