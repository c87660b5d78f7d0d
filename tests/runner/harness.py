"""Runs the program as a user would, and watches what it produces."""

import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
from datetime import datetime
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("GST_RESIDUAL", str(ROOT / "build/bin/gst-residual"))
PATIENCE = 60  # Seconds. Generous, because the machine may be busy.

SMALL_SCENE = {"uri": "test", "width": 160, "height": 120}
QUICK_HEALTH = {"learn": "1s", "hold": "500ms"}
WEB = {"web": {"listen": "127.0.0.1:0"}}
EVENTS = {"events": "events.jsonl"}
SMALL_CAPS = "video/x-raw,format=GRAY8,width=64,height=48"


def frames(count):
    """A source that ends."""
    return {"pipeline": f"videotestsrc num-buffers={count} ! {SMALL_CAPS}"}


SILENT = {"source": frames(0) | {"live": True}, "timeout": "500ms"}


def wait_for(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition did not come true in time"
        time.sleep(0.02)
    return result


HELD_PORTS = []


def free_port():
    """It stays bound, so that the system gives it to nobody else. A server can still take it."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    HELD_PORTS.append(holder)
    if len(HELD_PORTS) > 64:
        HELD_PORTS.pop(0).close()
    return holder.getsockname()[1]


def gst_launch(text):
    command = ["gst-launch-1.0", "-q", *text.split()]
    return subprocess.check_output(command, text=True, timeout=PATIENCE)


def make_video(path, count=30):
    """Motion JPEG with a sound track."""
    gst_launch(
        f"videotestsrc num-buffers={count} pattern=ball ! video/x-raw,width=160,height=120 ! "
        f'jpegenc ! matroskamux name=mux ! filesink location="{path}" '
        "audiotestsrc num-buffers=10 ! vorbisenc ! mux."
    )
    return path


def count_frames(video):
    """MP4 cannot be read at all unless it was closed whole."""
    reader = "qtdemux ! pngdec ! residual backend=cpu ! residualsink"
    return len(gst_launch(f'filesrc location="{video}" ! {reader}').splitlines())


def read_records(path):
    """The whole lines so far."""
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def time_of(record, field="time"):
    return datetime.strptime(record[field], "%Y-%m-%dT%H:%M:%S.%f%z").timestamp()


class Site:
    """A directory with a configuration, and the program that runs it."""

    def __init__(self, directory):
        self.directory = directory
        self.file = directory / "site.yaml"
        self.jsonl = directory / "records.jsonl"
        self.port = free_port()
        self.environment = {**os.environ, "XDG_STATE_HOME": str(directory / "state")}
        self.environment.pop("STATE_DIRECTORY", None)
        self.environment["no_proxy"] = "127.0.0.1"
        self.process = None

    def configure(self, cameras, outputs=None, **more):
        if outputs is None:
            outputs = {"jsonl": self.jsonl.name, **self.prometheus()}
        settings = {"version": 1, "cameras": cameras, "outputs": outputs, **more}
        self.file.write_text(yaml.safe_dump(settings, allow_unicode=True))
        return self

    def prometheus(self):
        return {"prometheus": {"listen": f"127.0.0.1:{self.port}"}}

    def call(self, command="run", **options):
        return subprocess.run(
            [PROGRAM, command, self.file],
            env=self.environment,
            capture_output=True,
            check=False,
            text=True,
            timeout=PATIENCE,
            **options,
        )

    def start(self, **options):
        with open(self.directory / "log", "w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, "run", self.file],
                env=self.environment,
                **{"stderr": log, **options},
            )
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            print(self.log())

    def reload(self):
        before = self.log().count("reload: ")
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.log().count("reload: ") > before)

    def limit_file_size(self, size):
        command = ["prlimit", f"--pid={self.process.pid}", f"--fsize={size}:"]
        subprocess.run(command, check=True)

    def log(self):
        return (self.directory / "log").read_text()

    def wait_for_log(self, text, times=1):
        wait_for(lambda: self.log().count(text) >= times)

    def records(self, camera=None):
        return [r for r in read_records(self.jsonl) if camera in (None, r["camera"])]

    def events(self):
        return read_records(self.directory / "events.jsonl")

    def wait_for_event(self, what, alarm=None, times=1):
        def found():
            return [
                e for e in self.events() if (e["event"], e["alarm"]) == (what, alarm)
            ]

        return wait_for(lambda: found()[times - 1 :])[0]

    def web_address(self):
        return wait_for(lambda: re.findall(r"the page is at (\S+)", self.log()))[-1]

    def request(self, route, body=None, tls=None, **headers):
        """The status and body of the web output's answer. A dict is posted as JSON."""
        if isinstance(body, dict):
            body = json.dumps(body).encode()
            headers.setdefault("Content_Type", "application/json")
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        direct = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls)
        )
        asked = urllib.request.Request(self.web_address() + route, body, headers)
        try:
            with direct.open(asked, timeout=PATIENCE) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def api(self, route, body=None):
        status, answer = self.request(f"api/{route}", body)
        assert status == 200, answer
        return json.loads(answer)

    def page(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(
                f"http://127.0.0.1:{self.port}/metrics", timeout=PATIENCE
            ) as reply:
                return reply.read().decode()
        except OSError:
            assert self.process.poll() is None, "the program has ended"
            return ""

    def wait_for_cause(self, camera, cause):
        wait_for(lambda: self.metric("camera_down_info", camera=camera, cause=cause))

    def metric(self, name, **labels):
        """The value of the first sample that has these labels, or None."""
        for found, value in re.findall(
            rf"^gst_residual_{name}({{.*}})? (\S+)$", self.page(), re.MULTILINE
        ):
            if all(
                f"{k}={json.dumps(v, ensure_ascii=False)}" in found
                for k, v in labels.items()
            ):
                return float(value)
        return None

    def wait_for_frames(self, camera, count=3):
        goal = (self.metric("frames_total", camera=camera) or 0) + count
        wait_for(lambda: (self.metric("frames_total", camera=camera) or 0) >= goal)

    def states(self, camera):
        """What health has said of the camera, record by record."""
        healths = (record["health"] for record in self.records(camera))
        return [" ".join(health["alarms"]) or health["state"] for health in healths]

    def wait_for_state(self, camera, state):
        wait_for(lambda: self.states(camera)[-1:] == [state])

    def cpu_seconds(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def usage(self):
        """Resident KiB, threads and descriptors."""
        proc = Path(f"/proc/{self.process.pid}")
        resident = int(re.search(r"VmRSS:\s*(\d+)", (proc / "status").read_text())[1])
        return resident, len(os.listdir(proc / "task")), len(os.listdir(proc / "fd"))
