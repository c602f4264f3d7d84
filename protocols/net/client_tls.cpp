#include "protocols/net/client_tls.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <stdexcept>

#include "protocols/security/tls_context.hpp"

namespace tidemark {
namespace {

void check(int result, std::string_view what, const std::string& path) {
  if (result == 1) return;
  throw std::runtime_error(
      fmt::format("cannot use {} as {}: {}", path, what, take_tls_error("it is not valid")));
}

}  // namespace

ClientTls::Context ClientTls::load() const {
  Context owned(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX* context = owned.get();
  if (context == nullptr) throw std::runtime_error("OpenSSL cannot start");
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  // OpenSSL would otherwise ask the terminal for the passphrase of an encrypted key.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
  ERR_clear_error();

  if (authorities.empty()) {
    SSL_CTX_set_default_verify_paths(context);
  } else {
    check(SSL_CTX_load_verify_file(context, authorities.c_str()), "PEM certificates", authorities);
    // The file may hold an intermediate authority without its root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
  }
  if (!certificate.empty()) {
    const std::string& key_file = key.empty() ? certificate : key;
    constexpr std::string_view as_key = "the certificate's unencrypted PEM key";
    check(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()), "a PEM certificate",
          certificate);
    check(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM), as_key,
          key_file);
    check(SSL_CTX_check_private_key(context), as_key, key_file);
  }
  return owned;
}

}  // namespace tidemark
