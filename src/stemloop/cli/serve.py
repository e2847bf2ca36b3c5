from typing import Annotated

from typer import Option

from stemloop.cli.options import Threads


def serve(
    port: Annotated[int, Option(min=1, max=65535, metavar="N")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="The default is reachable from this computer only.")
    ] = "127.0.0.1",
    threads: Threads = None,
) -> None:
    """Start the web page and its JSON API."""
    from stemloop.web.server import run_server

    run_server(host, port, threads)
