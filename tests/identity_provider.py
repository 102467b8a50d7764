"""oidc-provider-mock on loopback, with the check of PKCE that it lacks."""

import base64
import hashlib
import logging
import re
import threading
from urllib.parse import parse_qs, urlsplit

import flask
import oidc_provider_mock
import requests
from werkzeug.serving import make_server

GROUPS = {"Support": "desk", "Compliance": "risk", "Admin": "it"}


class IdentityProvider:
    def __enter__(self):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        app = oidc_provider_mock.app(require_nonce=True)
        app.before_request(self._check_pkce)
        app.after_request(self._answer)
        self._challenges = {}
        # By path: a function from the JSON answer to another, or to a status.
        self.faults = {}
        self._server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        # To a browser, localhost is another site than CAMP's 127.0.0.1.
        self.url = f"http://localhost:{self._server.server_port}"
        self.http = requests.Session()
        self.http.trust_env = False
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    @property
    def environment(self):
        client = {"CAMP_OIDC_ISSUER": self.url, "CAMP_OIDC_CLIENT_ID": "camp", "CAMP_OIDC_CLIENT_SECRET": "secret"}
        return client | {f"CAMP_OIDC_{role.upper()}_GROUP": group for role, group in GROUPS.items()}

    def set_user(self, subject, **claims):
        self.http.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def authorize(self, address, **form):
        """The address to which the browser is sent back."""
        return self.http.post(address, form, allow_redirects=False).headers["Location"]

    def _check_pkce(self):
        if flask.request.path == "/oauth2/token":
            digest = hashlib.sha256(flask.request.form.get("code_verifier", "").encode()).digest()
            proven = ("S256", base64.urlsafe_b64encode(digest).decode().rstrip("="))
            if self._challenges.get(flask.request.form["code"]) != proven:
                return {"error": "invalid_grant"}, 400
        return None

    def _answer(self, response):
        asked = flask.request.args
        for code in parse_qs(urlsplit(response.location or "").query).get("code", []):
            self._challenges[code] = (asked.get("code_challenge_method"), asked.get("code_challenge"))
        if response.mimetype == "text/html":
            # Its pages take a stylesheet from a CDN.
            response.set_data(re.sub(rb"<link[^>]*>", b"", response.get_data()))
        if fault := self.faults.get(flask.request.path):
            changed = fault(response.json)
            return flask.Response(status=changed) if isinstance(changed, int) else flask.jsonify(changed)
        return response
