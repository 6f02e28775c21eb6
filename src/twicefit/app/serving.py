"""Start the server on loopback, and stop it again."""

import asyncio
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn

from twicefit.formulas.common.errors import InputError

from .guard import Guard
from .routes import Site
from .uploads import Uploads
from .workers import Workers

_LOOPBACK = "127.0.0.1"


def serve(file: Path | None, *, port: int, opens_browser: bool) -> None:
    """Print the page's address, and answer requests until Ctrl+C."""
    with _listening(port) as listener, Uploads() as uploads, suppress(KeyboardInterrupt):
        site = Site(uploads, Workers(), first=uploads.copies_for(file) if file else [])
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        guard = Guard(site.application(f"/{token}"), port=port, token=token)
        origin = f"http://{_LOOPBACK}:{port}"
        print(f"twicefit is open at {origin}/{token}/", flush=True)
        print("Keep this window open while you work. Press Ctrl+C here to stop.", flush=True)
        if opens_browser:
            address = f"{origin}/{guard.ticket()}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            guard, log_level="error", ws="none", proxy_headers=False, server_header=False
        )
        # Not uvicorn's own choice of loop, which on Windows may be unable to start processes.
        asyncio.run(_Server(config, site.workers).serve([listener]))


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workers: Workers) -> None:
        super().__init__(config)
        self._workers = workers

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._workers.start()
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """End the work first, since uvicorn waits for every open response."""
        await self._workers.stop()
        await super().shutdown(sockets)


def _listening(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"There is no port {port}. Give one up to 65535, or leave out --port.")
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or closed to you. Give another, or leave out --port."
        ) from error
    # Connections inherit this; without it, each small piece of a stream can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
