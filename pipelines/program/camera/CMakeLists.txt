add_library(program_camera STATIC
  backlog.cpp
  baseline.cpp
  camera.cpp
  connection.cpp
  decoder.cpp
  decoder_gate.cpp
  demuxer.cpp
  finding.cpp
  frame_copier.cpp
  frame_rate.cpp
  hls.cpp
  hooks.cpp
  http.cpp
  lone_key_frames.cpp
  outage.cpp
  pipeline.cpp
  plan.cpp
  recordings.cpp
  rtsp.cpp
  scene.cpp
  snapshots.cpp
  tls.cpp
  tracker.cpp
  transport_stream.cpp
  truncation.cpp)
# For the two headers of residualhealth that need no linking.
target_include_directories(program_camera PRIVATE ${PROJECT_SOURCE_DIR}/plugin)
target_link_libraries(program_camera PUBLIC program_config program_pictures)

# Decoding.
find_package(GIF 5.1 REQUIRED)
pkg_check_modules(STILLS REQUIRED IMPORTED_TARGET libjpeg libpng libtiff-4)
target_sources(program_camera PRIVATE
  converter.cpp
  luma.cpp
  nvidia.cpp
  short_video.cpp
  stills/canvas.cpp
  stills/gif.cpp
  stills/jpeg.cpp
  stills/png.cpp
  stills/pnm.cpp
  stills/still_decoder.cpp
  stills/tiff.cpp
  stock_decoders.cpp)
target_link_libraries(program_camera PRIVATE residual_static GIF::GIF PkgConfig::STILLS)
