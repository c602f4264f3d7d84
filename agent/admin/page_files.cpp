#include "agent/admin/page_files.hpp"

namespace tidemark {
namespace {

using namespace std::string_view_literals;

struct PageFile {
  std::string_view path;
  std::string_view text;
};

constexpr PageFile page_files[]{
#include "page_files.inc"
};

std::string_view content_type(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  return path.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<Response> find_page_file(std::string_view path) {
  if (path == "/") path = "/index.html";
  for (const PageFile& file : page_files) {
    if (file.path == path) return Response{200, std::string(file.text), {}, content_type(path)};
  }
  return std::nullopt;
}

}  // namespace tidemark
