from types import SimpleNamespace

import httpx
import pytest

from subloc.core.errors import DownloadError
from subloc.flows.downloads import downloader
from subloc.flows.downloads.downloader import Downloader, RemoteFileNotFoundError


@pytest.fixture
def delays(monkeypatch):
    delays = []
    monkeypatch.setattr(downloader, "time", SimpleNamespace(sleep=delays.append))
    return delays


def download_from_mock(path, responses):
    """Download from a transport that returns `responses` in order. Return the progress messages."""
    remaining, messages = iter(responses), []
    with httpx.Client(transport=httpx.MockTransport(lambda request: next(remaining))) as client:
        Downloader(client, messages.append).download_file("http://mock.invalid/file", path)
    return messages


def test_backoff_doubles_until_last_attempt(tmp_path, delays):
    with pytest.raises(DownloadError, match="in 6 attempts: 503"):
        download_from_mock(tmp_path / "file", [httpx.Response(503) for _ in range(6)])
    assert delays == [1, 2, 4, 8, 16]


@pytest.mark.parametrize(("header", "expected_delay"), [("600", 600), ("0", 1), ("invalid", 1)])
def test_retry_after_header(tmp_path, delays, header, expected_delay):
    responses = [
        httpx.Response(429, headers={"Retry-After": header}),
        httpx.Response(200, text="a"),
    ]
    messages = download_from_mock(tmp_path / "file", responses)
    assert delays == [expected_delay]
    assert messages == [f"file: 429 Too Many Requests; retrying in {expected_delay} s."]
    assert (tmp_path / "file").read_text() == "a"


@pytest.mark.parametrize("status", [403, 404])
def test_missing_file_is_not_retried(tmp_path, delays, status):
    with pytest.raises(RemoteFileNotFoundError, match=str(status)):
        download_from_mock(tmp_path / "file", [httpx.Response(status)])
    assert not delays
