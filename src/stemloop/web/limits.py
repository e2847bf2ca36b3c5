"""What one request may cost, and how many may wait."""

import asyncio
import io
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from xopen import xopen

from stemloop.errors import DataError
from stemloop.formats.text import reading

Outcome = TypeVar("Outcome")

MAX_BODY = 8_000_000
MAX_SCAN, MAX_CONTIGS = 5_000_000, 10_000
MAX_WORK = 10_000  # in hairpins of up to USUAL_HAIRPIN nt; a longer one counts by the square of its length
USUAL_HAIRPIN, SVM_COST, AMBIGUOUS_COST = 200, 10, 5
QUICK_WORK = 50
QUICK_WAITING, SLOW_WAITING = 64, 4
IN_WORDS = (
    f"Limits: {MAX_BODY // 10**6} MB of text; {MAX_WORK:,} hairpins of up to {USUAL_HAIRPIN} nt "
    f"(fewer if longer, and {MAX_WORK // SVM_COST:,} with svm); {MAX_SCAN // 10**6} Mb to scan."
)


def too_much(what: str) -> HTTPException:
    return HTTPException(413, f"{what}. {IN_WORDS} The stemloop command has no such limits.")


class Lane:
    """A queue of bounded length. Quick jobs have their own, so they never wait behind a scan."""

    def __init__(self, workers: int, waiting: int) -> None:
        self._executor, self._free = ThreadPoolExecutor(workers), workers + waiting

    async def run(self, job: Callable[[], Outcome]) -> Outcome:
        if not self._free:
            raise HTTPException(429, "Too many jobs are waiting; try again in a moment.", {"Retry-After": "5"})
        self._free -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, job)
        finally:
            self._free += 1


class BoundedBody:
    """Middleware that unpacks a compressed body, and refuses one that is too large before or after."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        body, more = bytearray(), True
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        while more and max(declared, len(body)) <= MAX_BODY:
            message = await receive()
            body += message.get("body", b"")
            more = message.get("more_body", False)
        try:
            if max(declared, len(body)) > MAX_BODY or len(text := await asyncio.to_thread(_unpacked, body)) > MAX_BODY:
                return await JSONResponse({"detail": too_much("The input is too large").detail}, 413)(
                    scope, receive, send
                )
        except DataError as error:
            return await JSONResponse({"detail": str(error)}, 422)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": text}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self._app(scope, replay, send)


def _unpacked(body: bytearray) -> bytes:
    with reading("input"), xopen(io.BytesIO(body), "rb", threads=0) as handle:
        return bytes(handle.read(MAX_BODY + 1))
