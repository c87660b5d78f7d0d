"""Footage for the test cameras, coded by ffmpeg as a camera would code it."""

import functools
import re
import subprocess

# A still view with detail at every scale, and a sensor's noise.
SCENE = (
    "color=gray:s=320x180:r={fps},format=gray,trim=end_frame=1,"
    "geq='128+40*sin(X*Y/900)+30*sin(X/7+Y*Y/300)+35*gt(sin(X*X/800)*sin(Y/5),0.2)',"
    "scale={size},{look},loop=-1:1,setpts=N/{fps}/TB,format=yuv420p,noise=c0s=5:c0f=t"
)
SHARP = "null"
SOFT = "gblur=sigma=4"

CODERS = {
    "h264": "-c:v libx264 -preset veryfast -crf {crf} -x264-params "
    "aud=1:scenecut=0:repeat-headers=1:keyint={gop}:bframes={bframes}:slices=2{more}",
    "hevc": "-c:v libx265 -preset ultrafast -crf {crf} -x265-params log-level=none:"
    "aud=1:scenecut=0:repeat-headers=1:open-gop=0:keyint={gop}:bframes={bframes}{more}",
    "mjpeg": "-c:v mjpeg -q:v 3 -pix_fmt yuvj420p",
}


def ffmpeg_arguments(
    codec, gop=10, fps=10, size="320x180", look=SHARP, bframes=0, crf=18, more=""
):
    """A command that codes the scene for ever, and still lacks its output."""
    scene = SCENE.format(fps=fps, size=size, look=look)
    coder = CODERS[codec].format(gop=gop, bframes=bframes, crf=crf, more=more)
    return ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", scene, *coder.split()]


@functools.cache
def clip(codec, frames=20, **options):
    """Each frame: as its NAL units, or as one JPEG picture."""
    command = [*ffmpeg_arguments(codec, **options), "-frames:v", str(frames)]
    stream = subprocess.check_output([*command, "-f", codec, "-"])
    if codec == "mjpeg":
        return re.findall(b"\xff\xd8.*?\xff\xd9", stream, re.DOTALL)
    return split_frames(stream, codec)


def write_clip(path, codec, frames=20, output="", **options):
    command = [*ffmpeg_arguments(codec, **options), "-frames:v", str(frames)]
    subprocess.run([*command, *output.split(), path], check=True)
    return path


def scaling_list(steps):
    """The bits of its flag, and of its steps from 8 as signed Exp-Golomb codes."""
    codes = [f"{2 * abs(step) + (step <= 0):b}" for step in steps]
    return "1" + "".join("0" * (len(code) - 1) + code for code in codes)


def with_scaling_lists(unit):
    """Puts scaling lists in x264's sequence parameter set, where some cameras have theirs."""
    if unit[0] & 31 != 7:
        return unit
    bits = "".join(f"{byte:08b}" for byte in unit.replace(b"\0\0\3", b"\0\0"))
    # High profile, 4:2:0 and 8 bits. The last is seq_scaling_matrix_present_flag.
    assert unit[1] == 100 and bits[32:40] == "10101100"
    # A step to 0 ends a list early. Long codes make a reader that loses its place go far wrong.
    absent, short = "0", scaling_list([100, -108])
    lists = [scaling_list([100, -100] * 8), absent, absent, short, absent, absent]
    lists += [scaling_list([100, -100] * 32), short]
    bits = (bits[:39] + "1" + "".join(lists) + bits[40:]).rstrip("0")
    bits += "0" * (-len(bits) % 8)
    plain = int(bits, 2).to_bytes(len(bits) // 8, "big")
    return re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", plain)


def split_frames(stream, codec):
    """The NAL units of each frame, from a byte stream that has access unit delimiters."""
    frames = []
    for unit in re.split(b"\0{2,3}\1", stream)[1:]:
        is_delimiter = unit[0] & 31 == 9 if codec == "h264" else unit[0] >> 1 == 35
        if is_delimiter:
            frames.append([])
        else:
            frames[-1].append(unit)
    return frames
