"""Agents that serve TLS, and their clients."""

import ssl


def serving(identity):
    return "--tls-cert", identity.cert, "--tls-key", identity.key


def trusting(authority, identity=None):
    context = ssl.create_default_context(cafile=authority.cert)
    if identity:
        context.load_cert_chain(identity.cert, identity.key)
    return context
