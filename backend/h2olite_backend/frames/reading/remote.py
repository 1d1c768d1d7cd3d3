"""Fetching files over HTTP and from S3. The libraries are imported on first use, to keep start-up short."""

import io
import re
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

from h2olite_backend.core.errors import InvalidInput, NotFound, Unsupported

_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 20


def public_name(url: str) -> str:
    """`url` without the password and query, which may hold credentials."""
    return re.sub("(?<=://)[^/]*@", "", url).partition("?")[0]


def download(url: str, limit: int) -> bytes:
    import requests

    name = public_name(url)
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS) as response:
            if not response.ok:
                failure = NotFound if response.status_code == 404 else InvalidInput
                raise failure(f"Cannot download {name}: the server answered {response.status_code} {response.reason}.")
            _check_size(name, int(response.headers.get("content-length", 0)), limit)
            return _collect(name, response.iter_content(_BLOCK), limit)
    except (requests.RequestException, ValueError) as error:
        raise InvalidInput(
            f"Cannot download {name} ({type(error).__name__}). Check the address and the network connection."
        ) from None


def download_s3(url: str, wanted: Callable[[str], bool], limit: int) -> dict[str, bytes]:
    """One object, or all under a prefix, by URL. Without credentials, public buckets can still be read."""
    try:
        import boto3
        from botocore import UNSIGNED, config, exceptions
    except ImportError:
        raise Unsupported("Reading s3:// needs an extra: pip install 'h2olite[s3]'.") from None

    parts = urlsplit(url, allow_fragments=False)
    if "@" in parts.netloc:
        raise Unsupported("Put S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, not in the address.")
    bucket, key = parts.netloc, parts.path.lstrip("/")
    try:
        session = boto3.Session()
        signing = None if session.get_credentials() else config.Config(signature_version=UNSIGNED)
        client = session.client("s3", config=signing)

        def fetch(name: str) -> bytes:
            nonlocal limit
            reply = client.get_object(Bucket=bucket, Key=name)
            _check_size(url, reply["ContentLength"], limit)
            limit -= reply["ContentLength"]
            return reply["Body"].read()

        try:
            if key and not key.endswith("/"):
                return {url: fetch(key)}
        except client.exceptions.NoSuchKey:
            key += "/"
        pages = client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        names = [item["Key"] for page in pages for item in page.get("Contents", ()) if item["Size"]]
        files = {f"s3://{bucket}/{name}": fetch(name) for name in names if wanted(name.removeprefix(key))}
    except (exceptions.BotoCoreError, exceptions.ClientError) as error:
        raise InvalidInput(f"Cannot read {url}: {error}") from None
    if not files:
        raise NotFound(f"There are no data files at {url}.")
    return files


def _collect(name: str, blocks: Iterable[bytes], limit: int) -> bytes:
    data = io.BytesIO()
    for block in blocks:
        data.write(block)
        _check_size(name, data.tell(), limit)
    return data.getvalue()


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InvalidInput(f"{name} is larger than the backend's memory, {limit >> 20} MB. Raise max_mem_size.")
