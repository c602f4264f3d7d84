#pragma once

#include "pipeline/log/output_format.hpp"

namespace tidemark {

// One JSON object a line. docs/output.md gives the fields.
OutputFormat ndjson_format();

}  // namespace tidemark
