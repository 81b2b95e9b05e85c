"""The test hosts. Everything that reaches one of them is written to the file named first."""
import base64, gzip, hashlib, http.client, http.server, os, resource, select, socket, socketserver, ssl, subprocess, sys, threading, time

log = open(sys.argv[1], "a", buffering=1)
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
socketserver.TCPServer.request_queue_size = 2048
socketserver.TCPServer.allow_reuse_address = True
socketserver.ThreadingMixIn.daemon_threads = True


class Web(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *arguments):
        print("web", self.headers["Host"], self.requestline, self.headers["Proxy-Authorization"], file=log)

    def reply(self, text):
        self.send_response(200)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        if self.path == "/":
            self.reply(f"hello {self.headers['Host']}\n")
        elif self.path == "/chunks":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2;x\r\nab\r\n2\r\nc\n\r\n0\r\nA: b\r\n\r\n")
        elif self.path == "/once" and hasattr(self, "used"):
            self.close_connection = True
        elif self.path == "/once":
            self.used = True
            self.reply("once\n")
        elif self.path == "/upgrade":
            self.wfile.write(b"HTTP/1.1 101 Yes\r\nUpgrade: echo\r\nConnection: upgrade\r\n\r\n")
            self.wfile.write(self.rfile.readline().upper())
        else:
            super().do_GET()

    def do_POST(self):
        body = hashlib.sha256(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        while self.headers["Transfer-Encoding"] and (part := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]):
            body.update(part)
        self.reply(body.hexdigest() + "\n")


class Api(Web):
    """Wants the key in ~/key, in any authentication header."""

    def parse_request(self):
        if not super().parse_request():
            return False
        self.given = " ".join(self.headers.get_all("Authorization", []) + self.headers.get_all("X-Api-Key", []))
        if self.given.startswith("Basic "):
            self.given = base64.b64decode(self.given[6:]).decode()
        print("api", self.path, self.given, file=log)
        if open("../key").read().strip() in self.given:
            return True
        self.wfile.write(b"HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm=a\r\nContent-Length: 0\r\n\r\n")
        return False

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text), text.encode()))

    def do_GET(self):
        if self.path.endswith(("/whoami", "/user")):
            self.reply('{"username":"welcome"}\n')
        elif self.path == "/echo":
            self.reply(f"{self.headers}{self.given}\n")
        elif self.path == "/gzip":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(self.given.encode()))
            self.close_connection = True
        elif self.path == "/events":
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            self.chunk("data: first\n\n")
            while not os.path.exists("go"):
                time.sleep(0.01)
            for text in *self.given, "\n", "":
                self.chunk(text)
        elif self.path == "/socket":
            self.wfile.write(b"HTTP/1.1 101 Yes\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\r\n")
            text = self.rfile.read(4) + self.given.encode()
            self.wfile.write(bytes([0x01, 20]) + text[:20] + bytes([0x80, len(text) - 20]) + text[20:])
            self.close_connection = True
        else:
            super().do_GET()

    def do_POST(self):
        if not self.path.endswith("-pack"):
            return super().do_POST()
        self.git("POST", self.rfile.read(int(self.headers["Content-Length"])))

    def send_head(self):
        return self.git("GET", b"") if "/info/refs" in self.path else super().send_head()

    def git(self, method, body):
        path, _, query = self.path.partition("?")
        variables = dict(GIT_PROJECT_ROOT=".", GIT_HTTP_EXPORT_ALL="1", REMOTE_USER="me", REQUEST_METHOD=method, PATH_INFO=path,
                         QUERY_STRING=query, CONTENT_TYPE=self.headers["Content-Type"] or "", PATH=os.environ["PATH"])
        reply = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + reply.replace(b"\r\n\r\n", b"\r\nContent-Length: %d\r\n\r\n" % len(reply.partition(b"\r\n\r\n")[2]), 1))
        self.close_connection = True


class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        print("echo", file=log)
        while data := self.request.recv(65536):
            self.request.sendall(data)
        self.request.sendall(b"end\n")


class Slow(socketserver.BaseRequestHandler):
    def handle(self):
        while not os.path.exists("go"):
            time.sleep(0.01)
        print("slow", len(self.request.makefile("rb").read()), file=log)


class Canned(socketserver.StreamRequestHandler):
    """Answers with the bytes of the file that the path names, once that file exists."""

    def handle(self):
        while line := self.rfile.readline():
            self.rfile.read(int(http.client.parse_headers(self.rfile)["Content-Length"] or 0))
            name = line.split()[1].decode()[1:]
            print("canned", name, file=log)
            while not os.path.exists(name):
                time.sleep(0.01)
            self.wfile.write(open(name, "rb").read())
            if name.endswith("close"):
                return


def hold(listener, held=[]):
    """Accepts connections, and then neither reads from them nor closes them."""
    while True:
        held.append(listener.accept())
        print("held", file=log)


class Company(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n"))
        print("company", *head.decode().splitlines(), file=log)
        if b"Basic bWU6cEBzcw==" not in head:
            self.wfile.write(b"HTTP/1.1 407 No\r\nContent-Length: %d\r\n\r\n%s" % (len(head), head))
        elif not head.startswith(b"CONNECT"):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\nfrom the proxy\n")
        else:
            server = socket.create_connection(("198.51.100.1", int(head.split()[1].split(b":")[1])))
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {server: self.request, self.request: server}
            while data := (source := select.select(other, [], [])[0][0]).recv(65536):
                other[source].sendall(data)


class Names(socketserver.BaseRequestHandler):
    def handle(self):
        question, line = self.request
        print("udp", ascii(question), file=log)
        if b"slow" not in question:
            line.sendto(question[:2] + b"\x81\x83" + question[4:], self.client_address)


def serve(server):
    threading.Thread(target=server.serve_forever).start()


for port, handler in (80, Web), (8080, Web), (7000, Echo), (7001, Slow), (7002, Canned), (3128, Company):
    serve(socketserver.ThreadingTCPServer(("", port), handler))
threading.Thread(target=hold, args=[socket.create_server(("", 7003), backlog=4096)]).start()
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[2])
for port, handler in (443, Web), (8443, Api):
    secure = socketserver.ThreadingTCPServer(("", port), handler)
    secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
    serve(secure)
serve(socketserver.ThreadingUDPServer(("198.51.100.1", 53), Names))
socketserver.TCPServer.address_family = socket.AF_INET6
serve(socketserver.ThreadingTCPServer(("2001:db8::1", 6000), Web))
# Over IPv6, port 80 never answers: its queue is full.
deaf = socket.create_server(("2001:db8::1", 80), family=socket.AF_INET6, backlog=0)
filler = socket.create_connection(("2001:db8::1", 80))
print("ready", file=log)
threading.Event().wait()
