"""What the two test servers share."""

import logging
import sys
import threading

from flask import Flask
from werkzeug.serving import make_server


def serve(app: Flask) -> None:
    """Prints the address, and serves until standard input ends, as it does with the test.

    The host is `localhost` and Warpschool's is 127.0.0.1, so a browser takes them for different sites.
    """
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://localhost:{server.server_port}", flush=True)
    sys.stdin.read()
