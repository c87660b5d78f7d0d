# cpack runs this first.
if(NOT CPACK_RESIDUAL_PLUGIN_DIR STREQUAL CPACK_RESIDUAL_GSTREAMER_DIR)
  message(FATAL_ERROR "The package would put the plugin in ${CPACK_RESIDUAL_PLUGIN_DIR}, but "
                      "GStreamer looks in ${CPACK_RESIDUAL_GSTREAMER_DIR}. Build against the "
                      "distribution's GStreamer, and configure with -UCMAKE_INSTALL_LIBDIR.")
endif()
