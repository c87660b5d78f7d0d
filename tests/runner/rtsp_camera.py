"""An RTSP camera on loopback, with a sound track: rtsp_camera.py PORT [PASSWORD]

Each line of standard input does something to the sessions that are open, and is then echoed.
A new session starts with timestamps from zero, as after a reboot.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer

STREAMS = (
    "( videotestsrc name=sensor is-live=true ! "
    "video/x-raw,format=I420,width=160,height=120,framerate=30/1 ! valve name=shutter ! "
    "jpegenc ! rtpjpegpay name=pay0 "
    "audiotestsrc is-live=true ! audio/x-raw,rate=8000 ! mulawenc ! rtppcmupay name=pay1 )"
)


def demand_password(server, factory, password):
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic("viewer", password), token)
    server.set_auth(auth)
    role = "viewer, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))


def obey(_channel, _condition, server, sessions):
    command = sys.stdin.readline().strip()
    if not command:
        sys.exit()
    while sessions:
        streams = sessions.pop()
        if command == "silence":
            streams.get_by_name("shutter").set_property("drop", True)
        elif command == "end":
            # The sound is blocked unless a client asks for it, and would never take the event.
            streams.get_by_name("sensor").send_event(Gst.Event.new_eos())
    if command == "disconnect":
        server.client_filter(lambda *_: GstRtspServer.RTSPFilterResult.REMOVE)
    print(command, flush=True)
    return True


def main(port, password=None):
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(STREAMS)
    factory.set_latency(0)
    sessions = []
    factory.connect(
        "media-configure", lambda _, media: sessions.append(media.get_element())
    )
    if password:
        demand_password(server, factory, password)
    server.get_mount_points().add_factory("/stream", factory)
    assert server.attach(None)
    GLib.io_add_watch(
        sys.stdin,
        GLib.PRIORITY_DEFAULT,
        GLib.IO_IN | GLib.IO_HUP,
        obey,
        server,
        sessions,
    )
    print("ready", flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main(*sys.argv[1:])
