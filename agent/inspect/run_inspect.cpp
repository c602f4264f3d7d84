#include "agent/commands.hpp"
#include "agent/files/batch_reader.hpp"
#include "agent/files/input_files.hpp"
#include "agent/flags/engine_flags.hpp"
#include "agent/inspect/field_survey.hpp"
#include "agent/inspect/findings.hpp"

namespace tidemark {

int run_inspect(const Arguments& arguments) {
  FlagSet flags("tidemark inspect",
                "Shows how files are read, what is ignored, how disordered the records are, and "
                "which --max-delay that calls for.");
  EngineOptions options;
  const auto paths = parse_file_command(flags, arguments, options);
  if (paths.empty()) return EXIT_SUCCESS;

  FieldSurvey survey(options.reading);
  Findings findings(options.rules.queries.front());
  BatchReader reader(options.reading, [&](const Batch& batch) { findings.add(batch); });
  InputFiles files(paths);
  auto path = paths.begin();
  files.read_each([&](const Read& read) {
    findings.begin_file(*path++);
    return reader.read(survey.watch(read));
  });

  findings.print_summary();
  survey.print();
  findings.print_details();
  files.require_readable();
  return EXIT_SUCCESS;
}

}  // namespace tidemark
