"""Where the papers' data comes from, and where it is kept. Nothing else in the package touches the network."""

import hashlib
import logging
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from nnfinance.data import atomic
from nnfinance.errors import Refusal

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
HIKYUU = "fasiondog/hikyuu/e7ad6d29d46e1577f68f53dd38290791397914cf/test_data/vipdoc/sh/lday"
STOCK_LAB = "hamger/stock-lab/7523d8165b69d79e23f6ae3862627cfe3f53c2c6/data"
LARGEST = 5_000_000  # bytes; each file is under a megabyte


@dataclass(frozen=True)
class Source:
    name: str
    folder: str  # repository, commit and path
    sha256: str

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def fault(self, folder: Path) -> str | None:
        """Say what is wrong with the copy in a folder, if anything."""
        path = folder / self.name
        if not path.is_file():
            return f"{path} is missing"
        with path.open("rb") as file:
            return None if self.matches(file.read(LARGEST)) else f"{path} is damaged: its SHA-256 is not the pinned one"


SOURCES = (
    Source("sh000001.day", HIKYUU, "f4e2cbe257e5020476833e45a87d59081e7b8ccc741a06ee2cedc6fdf74f5610"),
    Source("601988.SH.csv", STOCK_LAB, "f5e312493f46a5e24078477c92e169e9810ea86c7c3357a14e9241e12a5ef77f"),
    Source("000002.SZ.csv", STOCK_LAB, "9d60442fe89324d6321a6615df44f8ceda53b5cd3410c54416bf0b93504bb63f"),
    Source("600519.SH.csv", STOCK_LAB, "c3e6aa911d1d93709ee2d753fe37918bd289401c9ffc40adc53b161078438584"),
)


def cache_folder() -> Path:
    """Give this user's cache folder, by the custom of the platform."""
    usual = {"darwin": "Library/Caches", "win32": "AppData/Local"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual, "nnfinance")


def locate(folder: Path | None, download: bool) -> Path | None:
    """Return the checked folder of data: the one given, else NNFINANCE_DATA, else the cache. None if there is none."""
    cache = cache_folder()
    named = folder or os.environ.get("NNFINANCE_DATA")
    if download:
        for source in SOURCES:
            if source.fault(cache):
                fetch(source, cache)
    if not named and not any((cache / source.name).exists() for source in SOURCES):
        return None
    folder = Path(named or cache).expanduser()
    faults = list(filter(None, [source.fault(folder) for source in SOURCES]))
    if faults:
        remedy = "drop --data and NNFINANCE_DATA and use --download" if named else "run again with --download"
        raise Refusal(f"{'; '.join(faults)}. Put the right file there, or {remedy} (in Python, download=True)")
    return folder


def fetch(source: Source, folder: Path) -> None:
    """Download one file. It appears in the folder whole and checked, or not at all."""
    import http.client  # these are slow to import, and seldom needed
    import urllib.request

    host = (os.environ.get("NNFINANCE_MIRROR") or HOST).rstrip("/")
    url = f"{host if '://' in host else 'https://' + host}/{source.folder}/{source.name}"
    remedy = "try again, or set NNFINANCE_MIRROR to a host that you can reach"
    log.info("Downloading %s", source.name)
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(LARGEST)
    except (OSError, ValueError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            error.close()
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = (
                "with python.org's Python on macOS, run `Install Certificates.command`, in its folder under "
                "Applications; otherwise, set SSL_CERT_FILE to a file of the certificates that your network needs"
            )
        raise Refusal(f"could not download {source.name} ({error}); {remedy}") from None
    if not source.matches(content):
        raise Refusal(f"{source.name} arrived cut off or changed: its SHA-256 is not the pinned one; {remedy}")
    atomic.write(folder, {source.name: content})
