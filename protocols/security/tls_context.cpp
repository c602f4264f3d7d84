#include "protocols/security/tls_context.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

namespace tidemark {
namespace {

// AES-128 first, as it is the fastest; a client without AES instructions still gets ChaCha20.
constexpr const char* tls_13_ciphers =
    "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";
constexpr const char* tls_12_ciphers = "ECDHE+AES128+AESGCM:ECDHE+AESGCM:ECDHE+CHACHA20";
constexpr long longest_chain_bytes = 32L * 1024;

void check(int result, std::string_view flag, const std::string& path, std::string_view wanted) {
  if (result == 1) return;
  throw std::runtime_error(
      fmt::format("{} {}: {}; it must be {}", flag, path, take_tls_error(), wanted));
}

bool has_revocation_list(X509_STORE* store) {
  const auto* objects = X509_STORE_get0_objects(store);
  for (int index = 0; index < sk_X509_OBJECT_num(objects); ++index) {
    if (X509_OBJECT_get_type(sk_X509_OBJECT_value(objects, index)) == X509_LU_CRL) return true;
  }
  return false;
}

}  // namespace

TlsContext::TlsContext(const TlsSettings& settings)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free),
      ties_devices_(settings.ties_devices) {
  SSL_CTX* const context = get();
  if (context == nullptr) throw std::runtime_error("cannot start TLS: " + take_tls_error());
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_ciphersuites(context, tls_13_ciphers);
  SSL_CTX_set_cipher_list(context, tls_12_ciphers);
  // Many senders end with a bare FIN. A cut request or line shows by itself.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF |
                                   SSL_OP_CIPHER_SERVER_PREFERENCE | SSL_OP_PRIORITIZE_CHACHA);
  // An idle connection holds no buffers, and one that has gone holds nothing.
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_read_ahead(context, 1);
  SSL_CTX_set_max_cert_list(context, longest_chain_bytes);
  // By default it would ask on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });

  check(SSL_CTX_use_certificate_chain_file(context, settings.certificate.c_str()), "--tls-cert",
        settings.certificate, "a certificate in PEM form, followed by its chain");
  const bool has_key =
      SSL_CTX_use_PrivateKey_file(context, settings.key.c_str(), SSL_FILETYPE_PEM) == 1;
  check(has_key ? SSL_CTX_check_private_key(context) : 0, "--tls-key", settings.key,
        "the key of --tls-cert, in PEM form with no passphrase");
  if (!settings.client_ca.empty()) require_client_certificates(settings.client_ca);
}

void TlsContext::require_client_certificates(const std::string& authorities) {
  SSL_CTX* const context = get();
  check(SSL_CTX_load_verify_file(context, authorities.c_str()), "--tls-client-ca", authorities,
        "certificates in PEM form");
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(authorities.c_str()));
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  X509_STORE* const store = SSL_CTX_get_cert_store(context);
  // Trusting an intermediate authority must not require trusting all else under its root.
  X509_STORE_set_flags(
      store, X509_V_FLAG_PARTIAL_CHAIN | (has_revocation_list(store) ? X509_V_FLAG_CRL_CHECK : 0));
  // A resumed session has no chain to check again after a reload.
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
  SSL_CTX_set_num_tickets(context, 0);
}

std::string take_tls_error(const char* otherwise) {
  const auto error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) return std::generic_category().message(ERR_GET_REASON(error));
  const char* const reason = ERR_reason_error_string(error);
  return reason != nullptr ? reason : otherwise;
}

}  // namespace tidemark
