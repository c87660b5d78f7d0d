"""Real servers, each started by a test on a free loopback port."""

import contextlib
import getpass
import http.server
import json
import os
import select
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from clips import ffmpeg_arguments
from harness import PATIENCE, free_port, wait_for


def self_signed(directory, name="IP:127.0.0.1"):
    """The files of a certificate and of its key."""
    certificate, key = directory / "ca.pem", directory / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=peer"
    subprocess.run(
        [*request.split(), "-addext", f"subjectAltName={name}"]
        + ["-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    return certificate, key


class Peer:
    def __init__(self):
        self.port = free_port()
        self.process = None

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Ffmpeg(Peer):
    """Serves the test scene in real time."""

    def start(self, codec, output):
        command = ffmpeg_arguments(codec)
        command.insert(command.index("-i"), "-re")
        self.process = subprocess.Popen(
            [*command, *output.split()], stdin=subprocess.DEVNULL
        )
        return self

    def is_listening(self):
        """It asks the kernel, as ffmpeg takes only one connection."""
        listener = f"0100007F:{self.port:04X} 00000000:0000 0A"
        return listener in Path("/proc/net/tcp").read_text()


class RtspCamera(Peer):
    """It runs on the distribution's GStreamer, whichever one is being tested."""

    def url(self, credentials=""):
        return f"rtsp://{credentials}127.0.0.1:{self.port}/stream"

    def start(self, *password):
        self.process = subprocess.Popen(
            [
                "/usr/bin/python3",
                Path(__file__).with_name("rtsp_camera.py"),
                str(self.port),
                *password,
            ],
            env={k: v for k, v in os.environ.items() if not k.startswith("GST_")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout.readline() == "ready\n"
        return self

    def do(self, command):
        print(command, file=self.process.stdin, flush=True)
        assert select.select([self.process.stdout], [], [], PATIENCE)[0], "it hangs"
        assert self.process.stdout.readline().strip() == command


class Webhook(contextlib.AbstractContextManager):
    """Answers each POST with `status`, and keeps those that it took. With None it never answers."""

    def __init__(self, tls=None):
        self.status, self.events, self.attempts = 200, [], 0
        self.closing = threading.Event()
        hook = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                assert self.headers["Content-Type"] == "application/json"
                status = hook.status
                if status == 200:
                    hook.events.append(json.loads(body))
                hook.attempts += 1
                if status is None:
                    hook.closing.wait()
                    return
                self.send_response(status)
                self.end_headers()

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        scheme = "https" if tls else "http"
        self.url = f"{scheme}://127.0.0.1:{self.server.server_port}/hook/T0KEN"
        threading.Thread(target=self.server.serve_forever, args=[0.1]).start()

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()


class Broker(Peer):
    """mosquitto. `port` has the security that a test asks for; subscribers use an open one."""

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self.open_port = free_port()
        self.security = "allow_anonymous true\n"
        self.subscribers = []

    def secure(self, username, password):
        """Returns the certificate, which is its own authority."""
        certificate, key = self_signed(self.directory)
        users = self.directory / "users"
        subprocess.run(
            ["mosquitto_passwd", "-b", "-c", users, username, password], check=True
        )
        self.security = (
            f"password_file {users}\ncertfile {certificate}\nkeyfile {key}\n"
        )
        return certificate

    def start(self):
        settings = self.directory / "mosquitto.conf"
        settings.write_text(
            f"user {getpass.getuser()}\nper_listener_settings true\n"
            f"listener {self.port} 127.0.0.1\n{self.security}"
            f"listener {self.open_port} 127.0.0.1\nallow_anonymous true\n"
        )
        program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
        self.process = subprocess.Popen([program, "-c", settings])
        wait_for(self.listens)
        return self

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.open_port)) == 0

    def client(self, program, *arguments):
        return [program, "-h", "127.0.0.1", "-p", str(self.open_port), *arguments]

    def publish(self, topic, payload, *options):
        command = self.client("mosquitto_pub", "-t", topic, "-m", payload, *options)
        subprocess.run([*command, "-q", "1"], check=True)

    def seen(self, subscriber=0):
        lines = (self.directory / f"messages-{subscriber}").read_text().split("\n")[:-1]
        return [line.rsplit(" ", 1) for line in lines]

    def topics(self):
        return {topic for topic, _ in self.seen()}

    def subscribe(self):
        """Returns a function that gives the payloads seen so far on a topic."""
        number = len(self.subscribers)
        with open(self.directory / f"messages-{number}", "w") as output:
            command = self.client("mosquitto_sub", "-t", "#", "-F", "%t %x")
            self.subscribers.append(subprocess.Popen(command, stdout=output))

        def payloads(topic, read=bytes.decode):
            seen = self.seen(number)
            return [read(bytes.fromhex(text)) for name, text in seen if name == topic]

        self.publish("ready", "1", "-r")
        wait_for(lambda: payloads("ready"))
        return payloads

    def close(self):
        for subscriber in self.subscribers:
            subscriber.kill()
            subscriber.wait()
        super().close()
