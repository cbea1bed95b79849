"""lose_replies.py PORT passes HTTP on to that port of loopback, and prints its own port.

The server carries out each INSERT, but the first reply to each kind never reaches the client.
"""

import http.client
import http.server
import re
import sys
import urllib.parse

seen: set[str] = set()


class Proxy(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
        server.request(self.command, self.path, body, dict(self.headers))
        reply = server.getresponse()
        answer = reply.read()
        text = urllib.parse.unquote_plus(self.path) + body[:200].decode("latin-1")
        if (insert := re.search(r"INSERT INTO \S+", text)) and insert[0] not in seen:
            seen.add(insert[0])
            print("lost the reply to", insert[0], flush=True)
            return
        self.send_response(reply.status)
        for name, value in reply.getheaders():
            if name.startswith("X-") or name == "Content-Encoding":
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST

    def log_message(self, *_: object) -> None:
        pass


with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
    print(proxy.server_port, flush=True)
    proxy.serve_forever()
