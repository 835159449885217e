import argparse
import asyncio
import ipaddress
import os
import socket
import sys
import threading
import webbrowser
from typing import Any

from authoring import startup
from authoring.cli.exits import SUCCESS, SetupError
from authoring.cli.network import own_address


def main(arguments: argparse.Namespace) -> int:
    try:
        with startup.taking_over():
            serve(listen(arguments.host, arguments.port), open_browser=not arguments.no_open)
    except startup.AlreadyServing as error:
        raise SetupError(str(error)) from error
    return SUCCESS


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SetupError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
    listener.setblocking(False)
    # Accepted sockets inherit this. Without it, each small frame waits for the last one's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    listener.listen(1024)
    return listener


def serve(listener: socket.socket, open_browser: bool) -> None:
    # First, because it chooses Twisted's reactor.
    from authoring.serving.pacing import PacedServer  # isort: skip
    from django.conf import settings
    from twisted.internet import defer, reactor

    from authoring.asgi import application
    from authoring.storage.database import keep_to_this_file

    keep_to_this_file()
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    shown = "127.0.0.1" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    settings.ALLOWED_HOSTS.append(shown if address.is_loopback or settings.PUBLIC_URL else "*")
    on_network = own_address() if host == "0.0.0.0" and not settings.PUBLIC_URL else None
    text, page = startup.greeting(f"http://{shown}:{port}", on_network and f"http://{on_network}:{port}")
    print(text, flush=True)
    # With no screen, `webbrowser` would start a text browser in this terminal.
    if open_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()):
        threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
    twisted: Any = reactor
    twisted.callLater(0, application.start)
    twisted.addSystemEventTrigger(
        "before", "shutdown", lambda: defer.Deferred.fromFuture(asyncio.ensure_future(application.stop()))
    )
    PacedServer(application, endpoints=[f"fd:fileno={listener.detach()}"]).run()
