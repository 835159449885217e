"""A small OpenID Connect provider, which signs in whoever `claims` says."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt

CLIENT_ID, SECRET = "greenroom", "a-client-secret-of-thirty-two-bytes"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.claims, self.in_id_token, self.in_discovery, self.codes = {"sub": "1"}, {}, {}, {}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def settings(self, **changes):
        return {"label": "Acme", "issuer": self.url, "client_id": CLIENT_ID, "client_secret": SECRET} | changes

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        query = dict(parse_qsl(address.query))
        if address.path == "/.well-known/openid-configuration":
            endpoints = {
                f"{name}_endpoint": f"{provider.url}/{name}" for name in ("authorization", "token", "userinfo")
            }
            self.answer({"issuer": provider.url, "jwks_uri": provider.url, **endpoints, **provider.in_discovery})
        elif address.path == "/authorization":
            # By way of another origin, as a provider does that hands its sign-ins on.
            self.answer({}, 302, Location=f"http://localhost:{provider.server_port}/upstream?{address.query}")
        elif address.path == "/upstream":
            provider.codes[code := secrets.token_hex()] = query
            self.answer(
                {}, 302, Location=f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"
            )
        elif address.path == "/userinfo" and self.headers["Authorization"] == "Bearer access":
            self.answer(provider.claims)
        else:
            self.answer({}, 404)

    def do_POST(self):
        form, provider = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())), self.server
        asked = provider.codes.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode()
        expected = (SECRET, asked.get("code_challenge"), asked.get("redirect_uri"))
        if (form["client_secret"], challenge.rstrip("="), form["redirect_uri"]) != expected:
            return self.answer({"error": "invalid_grant"}, 400)
        claims = {"iss": provider.url, "aud": CLIENT_ID, "exp": int(time.time()) + 60, **provider.claims}
        return self.answer({"access_token": "access", "id_token": jwt.encode(claims | provider.in_id_token, SECRET)})

    def answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
