#include "agent/commands.hpp"
#include "agent/files/batch_reader.hpp"
#include "agent/files/input_files.hpp"
#include "agent/flags/engine_flags.hpp"
#include "agent/inspect/field_survey.hpp"
#include "agent/inspect/findings.hpp"
#include "pipeline/storage/descriptor.hpp"

namespace tidemark {

int run_inspect(const Arguments& arguments) {
  EngineOptions options;
  std::vector<std::string> paths;
  FlagSet flags("tidemark inspect",
                "Shows how files are read, what is ignored, how disordered the records are, and "
                "which --max-delay that calls for.");
  flags.add_arguments("FILE", "JSON to read, in order of arrival; - is standard input", paths);
  add_engine_flags(flags, options);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;
  if (paths.empty()) throw UsageError("inspect needs a FILE, or - for standard input");
  finish_engine_options(options);

  InputFiles files(paths);
  FieldSurvey survey(options.reading);
  Findings findings(options.rules.queries.front());
  BatchReader reader(options.reading, [&](const Batch& batch) { findings.add(batch); });
  auto path = paths.begin();
  files.read_each([&](const Read& read) {
    findings.begin_file(*path++);
    return reader.read(survey.watch(read));
  });

  findings.print_summary();
  survey.print();
  findings.print_details();
  if (std::fflush(stdout) != 0) throw_errno("write", "standard output");
  files.require_readable();
  return EXIT_SUCCESS;
}

}  // namespace tidemark
