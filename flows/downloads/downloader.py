"""HTTP downloads with retries, integrity checks and provenance records."""

import gzip
import hashlib
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

import httpx
import tenacity
from tenacity import RetryCallState

from subloc.core.errors import DownloadError

MAX_ATTEMPTS = 6
INITIAL_DELAY_SECONDS = 1.0
MAX_DELAY_SECONDS = 600
MAX_BYTES = 5_000_000_000
TRANSIENT_STATUS_CODES = (408, 429, 500, 502, 503, 504)
NOT_FOUND_STATUS_CODES = (403, 404)  # object stores return 403 for a missing key


class RemoteFileNotFoundError(DownloadError):
    """The server has no file at the URL."""


class _TransientError(Exception):
    """A failure that a retry may resolve, at the earliest after `retry_after` seconds."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


@dataclass
class Downloader:
    client: httpx.Client
    report_progress: Callable[[str], None]
    sources: list[dict[str, object]] = field(default_factory=list)
    """The rows of the dataset's sources.tsv, one for each call of `record_source`."""

    def download_file(self, url: str, path: Path) -> httpx.Response:
        """Write the body of `url` to `path`, and return the closed response for its headers.

        Transient failures are retried with exponential back-off, which Retry-After can lengthen.

        Raises:
            RemoteFileNotFoundError: If the status is 403 or 404.
            DownloadError: If the failure is permanent, or every attempt fails.
        """

        def report_retry(state: RetryCallState) -> None:
            reason, delay = _format_error(_get_error(state)), state.upcoming_sleep
            self.report_progress(f"{path.name}: {reason}; retrying in {delay:.0f} s.")

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(
                (_TransientError, httpx.TransportError, httpx.DecodingError)
            ),
            wait=_compute_delay,
            stop=_should_stop,
            before_sleep=report_retry,
            sleep=time.sleep,
        )
        try:
            return retrying(self._attempt_download, url, path)
        except tenacity.RetryError as error:
            raise DownloadError(_format_failure(url, error.last_attempt.exception())) from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise DownloadError(f"Cannot download {url}: {error}") from error

    def record_source(self, url: str, path: Path, release: str) -> None:
        """Append the provenance of the file at `path` to `sources`."""
        with path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        self.sources.append(
            {
                "file": path.name,
                "url": url,
                "release": release,
                "downloaded": str(date.today()),
                "sha256": digest,
            }
        )

    def _attempt_download(self, url: str, path: Path) -> httpx.Response:
        is_gzip = path.suffix == ".gz"
        with self.client.stream("GET", url) as response, path.open("wb") as stream:
            _check_status(url, response)
            for chunk in response.iter_raw() if is_gzip else response.iter_bytes():
                if stream.tell() + stream.write(chunk) > MAX_BYTES:
                    raise DownloadError(f"{url} is over the limit of {MAX_BYTES // 10**9} GB.")
        _check_body(path)
        if is_gzip:
            _check_gzip_integrity(path)
        return response


def _check_status(url: str, response: httpx.Response) -> None:
    status = f"{response.status_code} {response.reason_phrase}"
    if response.status_code in TRANSIENT_STATUS_CODES:
        raise _TransientError(status, _parse_retry_after(response))
    if response.status_code in NOT_FOUND_STATUS_CODES:
        raise RemoteFileNotFoundError(f"{url} returned {status}.")
    if response.status_code != 200:
        raise DownloadError(f"{url} returned {status}.")


def _check_body(path: Path) -> None:
    """Reject an empty body, and an HTML error page that was served with status 200."""
    with path.open("rb") as stream:
        prefix = stream.read(200).lstrip()
    if not prefix:
        raise _TransientError("the response is empty")
    if prefix.startswith(b"<"):
        raise _TransientError("the response is an HTML page")


def _check_gzip_integrity(path: Path) -> None:
    try:
        with gzip.open(path) as stream:
            while stream.read(2**24):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _TransientError("the file is truncated or corrupt") from error


def _parse_retry_after(response: httpx.Response) -> float:
    """Return the Retry-After header, a number or an HTTP date, in seconds; 0 if it is invalid."""
    header = response.headers.get("Retry-After", "0")
    try:
        if header.isdecimal():
            return float(header)
        return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
    except TypeError, ValueError:
        return 0


def _get_error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _get_retry_after(error: BaseException | None) -> float:
    return error.retry_after if isinstance(error, _TransientError) else 0


def _compute_delay(state: RetryCallState) -> float:
    backoff = tenacity.wait_exponential(multiplier=INITIAL_DELAY_SECONDS)(state)
    return max(backoff, _get_retry_after(_get_error(state)))


def _should_stop(state: RetryCallState) -> bool:
    return state.attempt_number >= MAX_ATTEMPTS or state.upcoming_sleep > MAX_DELAY_SECONDS


def _format_error(error: BaseException | None) -> str:
    return str(error) or type(error).__name__


def _format_failure(url: str, last_error: BaseException | None) -> str:
    if (retry_after := _get_retry_after(last_error)) > MAX_DELAY_SECONDS:
        return f"{url} requires a delay of {retry_after / 60:.0f} minutes. Try again later."
    return f"Cannot download {url} in {MAX_ATTEMPTS} attempts: {_format_error(last_error)}."
