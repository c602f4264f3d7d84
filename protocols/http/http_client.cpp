#include "protocols/http/http_client.hpp"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <charconv>

#include "pipeline/bytes.hpp"

namespace tidemark {
namespace {

namespace http = boost::beast::http;
using Parser = http::response_parser<http::string_body>;

constexpr std::size_t largest_reply_bytes = 64 * KiB;
constexpr std::size_t largest_document_bytes = 16 * MiB;

// Seconds, or a date.
Duration parse_retry_after(const std::string& value) {
  std::uint32_t seconds = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), seconds).ec == std::errc{}) {
    return std::chrono::seconds{seconds};
  }
  std::chrono::sys_seconds date;
  if (!cctz::parse("%a, %d %b %Y %H:%M:%S GMT", value, cctz::utc_time_zone(), &date)) return 0ms;
  return std::max(
      0s, date - std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
}

// Of headers with the same name, the last is sent.
std::string request_head(std::string_view method, std::string_view target,
                         std::initializer_list<Headers> layers) {
  http::fields fields;
  fields.set(http::field::user_agent, "tidemark");
  for (const Headers& layer : layers) {
    for (const auto& [name, value] : layer) fields.set(name, value);
  }
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", method, target);
  for (const auto& field : fields) {
    head.append(field.name_string()).append(": ").append(field.value()).append("\r\n");
  }
  return head + "\r\n";
}

// Takes one more step through a reply. `unparsed` is what has been read beyond it.
void parse_some(Parser& parser, std::string& unparsed, ClientStream& stream) {
  boost::system::error_code error = http::error::need_more;
  if (!unparsed.empty()) unparsed.erase(0, parser.put(boost::asio::buffer(unparsed), error));
  if (!error) return;
  if (error != http::error::need_more || unparsed.size() > largest_reply_bytes)
    throw std::runtime_error("its reply is not HTTP: " + error.message());
  const auto bytes = stream.read(ClientStream::stall_timeout);
  if (bytes.empty()) throw std::runtime_error("it does not answer");
  unparsed += bytes;
}

// False if it is cut short, or too long to be worth reading.
bool read_body(Parser& parser, std::string& unparsed, ClientStream& stream,
               std::size_t largest_bytes) {
  if (parser.content_length().value_or(0) > largest_bytes) return false;
  try {
    while (!parser.is_done() && parser.get().body().size() <= largest_bytes)
      parse_some(parser, unparsed, stream);
    return parser.is_done();
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

HttpClient::Reply HttpClient::post(std::string_view body, std::string_view idempotency_key) {
  Headers own{{"Content-Type", "application/x-ndjson"},
              {"Content-Length", std::to_string(body.size())}};
  if (!idempotency_key.empty()) own.emplace_back("Idempotency-Key", idempotency_key);
  return ask({"POST", url_.target, std::move(own), body, largest_reply_bytes});
}

HttpClient::Reply HttpClient::get(std::string_view target) {
  return ask({"GET", target, {}, {}, largest_document_bytes});
}

HttpClient::Reply HttpClient::ask(const Question& question) {
  // The other side may have closed a connection that was kept, which says nothing of its health.
  const bool was_open = stream_.is_open();
  Reply reply = exchange(question);
  if (reply.status == 0 && was_open) reply = exchange(question);
  if (reply.status == 0 || reply.status == 401 || reply.status == 403 || reply.status == 407)
    access_is_loaded_ = false;
  return reply;
}

HttpClient::Reply HttpClient::exchange(const Question& question) {
  const auto& [method, target, own, body, largest_body_bytes] = question;
  try {
    if (!access_is_loaded_) load_access();
    if (!stream_.is_open()) connect();
    const Headers host{{"Host", url_.authority()}};
    const std::string head = access_.proxy && !url_.uses_tls
                                 ? request_head(method, url_.origin + std::string(target),
                                                {host, own, headers_, proxy_headers_})
                                 : request_head(method, target, {host, own, headers_});
    try {
      stream_.write(head);
      if (!body.empty()) stream_.write(body);
    } catch (const std::runtime_error&) {
      // A refusal may have come before the whole body was taken.
      if (!stream_.is_open()) throw;
      Reply refusal = read_reply(largest_body_bytes);
      if (refusal.status < 300) throw;  // It cannot have kept what it never got.
      stream_.close();
      return refusal;
    }
    return read_reply(largest_body_bytes);
  } catch (const std::runtime_error& error) {
    stream_.close();
    return {0, error.what()};
  }
}

void HttpClient::load_access() {
  stream_.close();
  headers_ = access_.headers();
  proxy_headers_ = access_.proxy_headers();
  if (url_.uses_tls) tls_ = access_.tls.load();
  access_is_loaded_ = true;
}

void HttpClient::connect() {
  if (!access_.proxy) {
    stream_.connect(url_.address);
  } else {
    try {
      stream_.connect(access_.proxy->address);
      if (!url_.uses_tls) return;
      const std::string server = url_.address.text();
      stream_.write(request_head("CONNECT", server, {{{"Host", server}}, proxy_headers_}));
      if (const int status = read_reply(std::nullopt).status; status >= 300)
        throw std::runtime_error(fmt::format("status {}", status));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(
          fmt::format("the proxy {}: {}", access_.proxy->text(), error.what()));
    }
  }
  if (url_.uses_tls) stream_.start_tls(*tls_, url_.address.host);
}

HttpClient::Reply HttpClient::read_reply(std::optional<std::size_t> largest_body_bytes) {
  std::string unparsed;
  while (true) {
    Parser parser;
    parser.header_limit(largest_reply_bytes);
    parser.body_limit(boost::none);
    while (!parser.is_header_done()) parse_some(parser, unparsed, stream_);
    const auto& response = parser.get();
    if (response.result_int() < 200) continue;
    if (largest_body_bytes &&
        (!read_body(parser, unparsed, stream_, *largest_body_bytes) || !parser.keep_alive()))
      stream_.close();
    return {static_cast<int>(response.result_int()), response.body(),
            parse_retry_after(response[http::field::retry_after])};
  }
}

}  // namespace tidemark
