"""Where alerts arrive: a real HTTP server and a real SMTP server, on loopback."""

import threading
from base64 import b64encode
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from standardwebhooks.webhooks import Webhook

from tests.services import free_port

SECRET = "whsec_" + b64encode(b"a key of thirty-two bytes, here!").decode()


class WebhookReceiver(ThreadingHTTPServer):
    """It keeps a request only if its signature verifies."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?token=hush"
        self.status, self.ids, self.payloads = 204, [], []
        self.may_answer = threading.Event()
        self.may_answer.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.may_answer.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *args):
        """A sender that gave up has closed its socket."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.payloads.append(Webhook(SECRET).verify(body, dict(self.headers)))
        self.server.ids.append(self.headers["webhook-id"])
        self.server.may_answer.wait(60)
        self.send_response(self.server.status)
        self.send_header("location", self.server.url)
        self.end_headers()

    def log_message(self, *args):
        pass


class MailServer:
    def __init__(self, **options):
        self.port, self.answer, self.mails = free_port(), "250 OK", []
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **options)

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        return self.answer
