"""Asking mirrors, web or folder, for files: over one connection, and only as fast as they allow."""

import re
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import DecodeError, HTTPError, ProtocolError
from urllib3.util import Retry

from cleaners.errors import CurationError
from sources.settings import is_main_site

TIMEOUT = (10, 30)  # seconds to connect, and of silence
SLOWEST = 1000  # bytes a second, a seventh of a modem's rate: a mirror that drips has stalled too
MOST_BYTES = 256 * 2**20  # the catalog has 21 MB, and the longest book less
# urllib3 waits as long as a `Retry-After` header asks, and otherwise 0, 1, 2 and 4 seconds.
RETRY = Retry(
    total=4,
    connect=2,
    backoff_factor=0.5,
    status_forcelist=(429, 500, 502, 503, 504),
    raise_on_status=False,
)
_ABSENT = (404, 410)
_GO_AWAY = (401, 403, 429, 503)  # asking such a mirror for more could get the user blocked


class MirrorError(CurationError):
    """A mirror gave no clear answer, so a file may exist that we do not have."""


class SpoiltDownloadError(MirrorError):
    """What came was cut off, or was an error page. Asking again later may well work."""


class Reply(NamedTuple):
    data: bytes
    url: str
    measured: bool  # the bytes are known to be all that the mirror has


def is_url(location: str) -> bool:
    return urlsplit(location).scheme in ("http", "https")


def without_login(text: str) -> str:
    """With no name or password in its URLs. What is said of a mirror ends up in releases."""
    return re.sub(r'(?<=://)[^/\s"]*@', "", text)


class Mirrors:
    """The recipe's mirrors. One that is down or has sent us away is not asked again."""

    def __init__(self, locations: Sequence[str], base: Path, contact: str | None = None) -> None:
        self._base = base
        self.locations = [self.locate(location).rstrip("/") for location in locations]
        self._down: dict[str, str] = {}
        self._session = requests.Session()
        about = "; ".join(filter(None, ["builds a personal text corpus", contact]))
        self._session.headers["User-Agent"] = f"bookloom/{version('bookloom')} ({about})"
        self._session.hooks["response"].append(_refuse_main_site)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=RETRY))

    def locate(self, location: str) -> str:
        """A URL as it is; a path made absolute."""
        if is_url(location):
            return location
        return str((self._base / Path(location).expanduser()).resolve())

    def get(self, mirror: str, path: str) -> Reply | None:
        """The file, or None if this mirror plainly does not have it."""
        if mirror in self._down:
            raise MirrorError(self._down[mirror])
        if is_url(mirror):
            return self._download(mirror, path)
        if not Path(mirror).is_dir():
            raise MirrorError(f"the mirror folder {mirror} does not exist")
        file = Path(mirror, path)
        try:
            return Reply(file.read_bytes(), file.as_uri(), measured=True)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise MirrorError(f"{file} cannot be read: {error.strerror}") from None

    def _download(self, mirror: str, path: str) -> Reply | None:
        shown = without_login(mirror)
        url = f"{shown}/{path}"
        try:
            with self._session.get(f"{mirror}/{path}", timeout=TIMEOUT, stream=True) as response:
                data = _body(response, url)
        except (ProtocolError, DecodeError):
            raise SpoiltDownloadError(f"the download of {url} was cut off") from None
        except (requests.RequestException, HTTPError, TimeoutError) as error:
            self._down[mirror] = f"the mirror {shown} cannot be reached ({_first_cause(error)})"
            raise MirrorError(self._down[mirror]) from None
        if response.status_code in _ABSENT:
            return None
        if response.status_code != 200:
            fault = f"{url} answered {response.status_code} {response.reason}"
            if response.status_code in _GO_AWAY:
                self._down[mirror] = fault
            raise MirrorError(fault)
        return Reply(data, url, measured="Content-Length" in response.headers)


def _body(response: requests.Response, url: str) -> bytes:
    data, patience = bytearray(), time.monotonic() + TIMEOUT[1]
    while piece := response.raw.read1(2**20, decode_content=True):
        data += piece
        if len(data) > MOST_BYTES:
            raise MirrorError(f"{url} has over {MOST_BYTES >> 20} MB, which no book has")
        if time.monotonic() > patience + len(data) / SLOWEST:
            raise TimeoutError("it sends too slowly")
    return bytes(data)


def _refuse_main_site(response: requests.Response, **_: object) -> None:
    target = urljoin(response.url, response.headers.get("Location", ""))
    if response.is_redirect and is_main_site(target) and not is_main_site(response.url):
        url = without_login(response.url)
        raise MirrorError(f"{url} redirects to Gutenberg's main site, which bars robots")


def _first_cause(error: BaseException) -> str:
    """requests wraps "Connection refused" in three layers of pool and retry errors."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
