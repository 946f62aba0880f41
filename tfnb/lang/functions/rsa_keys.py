"""The two numbers that rsadecrypt needs from a private key: its modulus and its private exponent."""

from __future__ import annotations

import re

from tfnb import limits
from tfnb.errors import refusal
from tfnb.lang.functions.encoding import from_base64
from tfnb.lang.functions.table import Failure

_OPENSSH_MAGIC = b"openssh-key-v1\0"


def read_private_key(pem: str) -> tuple[int, int]:
    """Reads PKCS #1, PKCS #8 or OpenSSH's own format, without a passphrase."""
    found = re.search(r"^-----BEGIN (RSA |OPENSSH |)PRIVATE KEY-----\s([A-Za-z0-9+/=\s]++)-----END", pem, re.MULTILINE)
    modulus = exponent = 0
    if found:
        data = from_base64("".join(found[2].split()), 1)
        try:
            modulus, exponent = map(int.from_bytes, _READERS[found[1]](data))
        except (IndexError, ValueError):
            modulus = 0
    if not 0 < exponent < modulus:
        raise Failure("it is not an unencrypted RSA private key in PEM format", argument=1)
    if modulus.bit_length() > limits.RSA_KEY_BITS:
        raise refusal("Value too large", f"tfnb decrypts with keys of at most {limits.RSA_KEY_BITS} bits.")
    return modulus, exponent


def _der_contents(data: bytes, count: int) -> list[bytes]:
    """The contents of the first few DER elements."""
    contents = []
    for _ in range(count):
        start = 2 + (data[1] - 0x80 if data[1] > 0x80 else 0)
        end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
        contents.append(data[start:end])
        data = data[end:]
    return contents


def _pkcs1(data: bytes) -> tuple[bytes, bytes]:
    _version, modulus, _public, private = _der_contents(_der_contents(data, 1)[0], 4)
    return modulus, private


def _pkcs8(data: bytes) -> tuple[bytes, bytes]:
    _version, _algorithm, key = _der_contents(_der_contents(data, 1)[0], 3)
    return _pkcs1(key)


def _ssh_strings(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    strings = []
    for _ in range(count):
        end = 4 + int.from_bytes(data[:4])
        strings.append(data[4:end])
        data = data[end:]
    return strings, data


def _openssh(data: bytes) -> tuple[bytes, bytes]:
    (cipher, _kdf, _options), rest = _ssh_strings(data.removeprefix(_OPENSSH_MAGIC), 3)
    (_public_key, secrets), _ = _ssh_strings(rest[4:], 2)  # after the count of keys
    (kind, modulus, _public, private), _ = _ssh_strings(secrets[8:], 4)  # after two check numbers
    if (cipher, kind) != (b"none", b"ssh-rsa"):
        raise ValueError
    return modulus, private


_READERS = {"RSA ": _pkcs1, "": _pkcs8, "OPENSSH ": _openssh}
