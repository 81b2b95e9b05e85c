"""A registry of tiny packages for npm and Python, on a port of the test network."""
import base64
import gzip
import hashlib
import http.server
import io
import json
import sys
import tarfile
import zipfile

BASE = f"http://127.0.0.1:{sys.argv[1]}"


def manifest(name):
    return {"name": name, "version": "1.0.0", "scripts": {"postinstall": "touch $INIT_CWD/script-ran"}}


def tarball(name):
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w") as archive:
        for file, text in ("package.json", json.dumps(manifest(name))), ("index.js", f"console.log('{name}')"):
            entry = tarfile.TarInfo("package/" + file)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return gzip.compress(result.getvalue(), mtime=0)


def wheel(name):
    result = io.BytesIO()
    info = f"{name}-1.0.dist-info/"
    files = {name + ".py": f"print('{name}')", info + "RECORD": "",
             info + "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
             info + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}
    with zipfile.ZipFile(result, "w") as archive:
        for file, text in files.items():
            archive.writestr(zipfile.ZipInfo(file), text)
    return result.getvalue()


def answer(path):
    name = path.strip("/").split("/", 1)[-1].replace("%2f", "/").replace("%2F", "/")
    if path.startswith("/simple/"):
        return "text/html", f'<a href="/wheel/{name}-1.0-py3-none-any.whl">{name}-1.0-py3-none-any.whl</a>'.encode()
    if path.startswith("/wheel/"):
        return "application/zip", wheel(name.split("-")[0])
    if path.endswith(".tgz"):
        return "application/gzip", tarball(name.split("/-/")[0])
    digest = base64.b64encode(hashlib.sha512(tarball(name)).digest()).decode()
    dist = {"tarball": f"{BASE}/npm/{name}/-/{name.split('/')[-1]}-1.0.0.tgz", "integrity": "sha512-" + digest}
    return "application/json", json.dumps({"name": name, "dist-tags": {"latest": "1.0.0"},
                                           "time": {"1.0.0": "2020-01-01T00:00:00Z"},
                                           "versions": {"1.0.0": {**manifest(name), "dist": dist}}}).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        kind, body = answer(self.path)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print("ready", flush=True)
server.serve_forever()
