"""The ways in which editors and spreadsheets save one text."""

import gzip

import pytest

SAVED_AS = {
    "plain": str.encode,
    "byte-order-mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no-last-line-end": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "joined-gzip": lambda text: b"".join(gzip.compress(part.encode())
                                         for part in (text[:9], "", text[9:])),
    "gzip-of-utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}

each_way_of_saving = pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
