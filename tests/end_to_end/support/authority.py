"""A private certificate authority, made with the openssl command."""

import ssl
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Identity:
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self._own = self._make(f"authority-{folder.name}")
        self.cert = self._own.cert

    def issue(self, name, hosts="DNS:localhost,IP:127.0.0.1"):
        return self._make(name, "-CA", self.cert, "-CAkey", self._own.key,
                          "-addext", "basicConstraints=CA:FALSE",
                          "-addext", f"subjectAltName={hosts}")

    def server_context(self, identity, wants_client_certificate=False):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=self.cert)
        context.load_cert_chain(identity.cert, identity.key)
        if wants_client_certificate:
            context.verify_mode = ssl.CERT_REQUIRED
        return context

    def _make(self, name, *arguments):
        made = Identity(self.folder / f"{name}.pem", self.folder / f"{name}.key")
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:P-256", "-noenc", "-subj", f"/CN={name}",
                        "-out", made.cert, "-keyout", made.key, *arguments],
                       check=True, capture_output=True)
        return made
