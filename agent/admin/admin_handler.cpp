#include "agent/admin/admin_handler.hpp"

#include "agent/admin/page_files.hpp"
#include "pipeline/number_in.hpp"

namespace tidemark {
namespace {

constexpr std::string_view prometheus_text = "text/plain; version=0.0.4; charset=utf-8";

std::optional<Time> parse_since(std::string_view text) {
  if (text.empty()) return long_ago;
  const auto milliseconds = number_in<std::int64_t>(text);
  if (!milliseconds) return std::nullopt;
  return Time{Duration{*milliseconds}};
}

Response ask_about_devices(Observer& observer, const Request& request) {
  const std::string_view path = request.path();
  const auto name = request.parameter(path == "/device"   ? "id"
                                      : path == "/search" ? "q"
                                                          : "device");
  if (!name) return Response::error(400, "the device's name must be percent-encoded");
  if (path == "/device") return observer.device(*name);
  if (path == "/search") return observer.search(*name);
  const auto since = parse_since(request.parameter("since").value_or("?"));
  return since ? observer.activity(*name, *since)
               : Response::error(400, "since must be a time in epoch milliseconds");
}

}  // namespace

std::optional<Response> AdminHandler::refuse(Request& request) {
  return guard_.refuse(request, loop_.credentials().tokens.get());
}

void AdminHandler::handle(Request& request, std::span<char> /*body*/,
                          std::shared_ptr<Responder> responder) {
  responder->respond(answer(request));
}

Response AdminHandler::answer(const Request& request) {
  const std::string_view path = request.path();
  if (auto file = find_page_file(path)) return std::move(*file);
  if (path == "/healthz") return {200, "{\"healthy\":true}\n"};
  if (path == "/status") return {200, observer_.status()};
  if (path == "/metrics") return {200, observer_.metrics(), {}, prometheus_text};
  if (path == "/device" || path == "/activity" || path == "/search")
    return ask_about_devices(observer_, request);
  if (path != "/readyz")
    return Response::error(404, "try /, /healthz, /readyz, /status, /metrics or /device?id=ID");
  const Hindrance hindrance = pipeline_.inlet().lasting_hindrance;
  return hindrance == Hindrance::none ? Response{200, "{\"ready\":true}\n"}
                                      : Response::error(503, describe(hindrance));
}

}  // namespace tidemark
