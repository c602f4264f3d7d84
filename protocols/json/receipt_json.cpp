#include "protocols/json/receipt_json.hpp"

#include "protocols/json/json_writer.hpp"

namespace tidemark {

std::string to_json(const Receipt& receipt) {
  JsonWriter json;
  json.raw(R"({"accepted":)").number(receipt.accepted);
  json.raw(R"(,"set_aside":)").number(receipt.set_aside);
  json.raw(R"(,"stamped":)").number(receipt.stamped).raw(R"(,"errors":[)");

  for (const auto& [index, reason, message] : receipt.errors) {
    json.next_element().raw(R"({"index":)").number(index);
    json.raw(R"(,"reason":)").text(name_of(reason)).raw(R"(,"message":)").text(message).raw("}");
  }
  return json.raw("]}\n").str();
}

std::string error_json(std::string_view message) {
  return JsonWriter().raw(R"({"error":)").text(message).raw("}\n").str();
}

}  // namespace tidemark
