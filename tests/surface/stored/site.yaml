# Every key of version 1. Never edit a file in this directory: add a newer one beside it.
version: 1
state-directory: state
x-small: &small {width: 160, height: 120, fps: 15}
defaults:
  residual: {backend: cpu}
  health: {hold: 2m}
  timeout: 500ms
cameras:
  scene:
    source: {<<: *small, uri: test, duration: 1s}
    health: false
  gate:
    source: {uri: "rtsp://viewer:${PASSWORD}@gate.example/stream", latency: 100ms, live: true}
    residual:
      filters: [camera, mine: [[1, 0], [0, -2]]]
      grid: 4x6
      roi: [0, 80, 640, 400]
      every: 5
      backend: auto
      memory: mapped
      streams: 2
      device-id: 1
      require-zero-copy: true
      nvmm-cache: false
      post-messages: true
    health:
      learn: 1h
      sensitivity: 0.75
      baseline-file: /var/lib/gst-residual/gate.baseline
      dark: false
      bright: false
      covered: true
      blurred: true
      frozen: false
      moved: false
      noisy: false
    timeout: 10
  bench:
    source: {<<: *small, uri: /dev/video0, format: YUY2}
    then: queue ! fakesink
  line:
    source: csi://0
    residual: {backend: cuda}
  raw:
    source: {pipeline: "videotestsrc ! video/x-bayer"}
    residual: {channel: gb, bit-depth: 12, bit-shift: 4}
  recording:
    source: /srv/video.mp4
outputs:
  jsonl: {path: records.jsonl, tiles: true}
  csv: records.csv
  prometheus: {listen: "127.0.0.1:9464"}
  mqtt:
    host: broker.example
    port: 8883
    topic: site/cameras
    client-id: box
    username: box
    password: ${PASSWORD}
    tls: {ca: ca.pem, certificate: box.pem, key: box.key}
    rate: 0.2
    tiles: true
