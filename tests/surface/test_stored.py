"""Files as version 1 stored them, which every later release must open whole."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from harness import read_records

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def old_site(site):
    shutil.copytree(STORED, site.directory, dirs_exist_ok=True)
    return site


def holds(new, old):
    """Whether a JSON value has all that an older one had."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == (pytest.approx(old) if isinstance(old, float) else old)


def measure_ramp(site):
    (site.directory / "ramp.raw").write_bytes(
        bytes(i * i % 251 for i in range(16 * 16))
    )
    source = "filesrc location=ramp.raw ! rawvideoparse format=gray8 width=16 height=16"
    filters = ["camera", "sobel-x", "sobel-y", {"mine": [[1, 0], [0, -2]]}]
    camera = {
        "source": {"pipeline": source},
        "residual": {"backend": "cpu", "filters": filters, "grid": "4x4"},
        "health": {},
    }
    outputs = {"jsonl": {"path": "records.jsonl", "tiles": True}, "csv": "records.csv"}
    result = site.configure({"gate": camera}, outputs).call()
    assert result.returncode == 0, result.stderr


def watch_bars(site):
    bars = "videotestsrc num-buffers=60 ! video/x-raw,format=GRAY8,width=160,height=120"
    camera = {
        "source": {"pipeline": bars},
        "residual": {"backend": "cpu", "grid": "4x4"},
        "health": {"learn": 1, "baseline-file": "gate.baseline"},
    }
    result = site.configure({"gate": camera}, {"jsonl": "-"}).call()
    assert result.returncode == 0, result.stderr
    return [json.loads(line)["health"]["state"] for line in result.stdout.splitlines()]


def test_a_config_keeps_its_meaning(old_site):
    """site.settings has words that each line printed by `check` must have."""
    old_site.environment["PASSWORD"] = "secret"
    result = old_site.call("check")
    assert result.returncode == 0, result.stderr
    old_lines = (STORED / "site.settings").read_text().splitlines()
    for new, old in zip(result.stdout.splitlines(), old_lines, strict=True):
        assert set(new.split()) >= set(old.split())


def test_record_files_go_on_with_the_same_values(old_site):
    measure_ramp(old_site)
    old, new = read_records(old_site.jsonl)
    assert holds(new, old)

    with open(old_site.directory / "records.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    old_rows, new_rows = rows[:6], rows[6:]
    for row in rows:
        for measure in old["measures"]:
            row[measure] = float(row[measure])
    assert holds(new_rows, old_rows)


def test_a_baseline_is_used_and_stored_again_whole(old_site):
    path = old_site.directory / "gate.baseline"
    states = watch_bars(old_site)
    assert "learning" not in states and states[-1] == "ok"

    assert path.stat().st_mtime > (STORED / path.name).stat().st_mtime
    old, new = (json.loads(p.read_text()) for p in (STORED / path.name, path))
    assert holds(new["learned"], old["learned"])
