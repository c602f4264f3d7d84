#include "protocols/security/secret_member.hpp"
#include "protocols/tcp/opening_line.hpp"
#include "tests/fuzz/fuzzer.hpp"

// What is read of a sender who has proved nothing yet.
namespace tidemark::test {

void fuzz(std::string_view input) {
  const auto line = read_opening_line(input, true);
  require(line && line->size <= input.size(), "a whole stream opens with a line inside it");
  if (const auto member = SecretMember::find(input, R"("token")")) {
    require(member->whole.ends_with(member->quoted), "a member ends in its value");
    require(member->value().size() <= member->quoted.size(), "unescaping only shortens");
  }
}

}  // namespace tidemark::test
