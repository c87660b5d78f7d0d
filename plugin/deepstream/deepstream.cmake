option(RESIDUAL_DEEPSTREAM "Use DeepStream's metadata if its gstnvdsmeta.h is found" ON)

set(RESIDUAL_HAVE_DEEPSTREAM OFF)
if(RESIDUAL_DEEPSTREAM)
  find_path(RESIDUAL_DEEPSTREAM_INCLUDE_DIR gstnvdsmeta.h
            PATHS /opt/nvidia/deepstream/deepstream/sources/includes)
  if(RESIDUAL_DEEPSTREAM_INCLUDE_DIR)
    set(RESIDUAL_HAVE_DEEPSTREAM ON)
  endif()
endif()
add_feature_info(DeepStream RESIDUAL_HAVE_DEEPSTREAM
                 "batches, user meta and objects; needs DeepStream's headers")
if(RESIDUAL_HAVE_DEEPSTREAM)
  target_sources(residual_plugin PRIVATE deepstream/batch.cpp deepstream/library.cpp
                                         deepstream/user_meta.cpp)
  target_include_directories(residual_plugin SYSTEM PRIVATE ${RESIDUAL_DEEPSTREAM_INCLUDE_DIR})
else()
  target_sources(residual_plugin PRIVATE deepstream/absent.cpp)
endif()
