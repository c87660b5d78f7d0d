# The importers that need headers which a machine may lack.

option(RESIDUAL_CUDA_MEMORY "Read memory:CUDAMemory if gstreamer-cuda-1.0 is found" ON)
option(RESIDUAL_NVMM "Read memory:NVMM if JetPack's nvbufsurface.h is found" ON)

set(RESIDUAL_HAVE_CUDA_MEMORY OFF)
if(RESIDUAL_HAVE_CUDA AND RESIDUAL_CUDA_MEMORY)
  pkg_check_modules(GST_CUDA QUIET IMPORTED_TARGET GLOBAL gstreamer-cuda-1.0)
  include(CheckIncludeFile)
  check_include_file(GL/gl.h RESIDUAL_HAVE_GL_HEADER) # That library's headers need it.
  if(GST_CUDA_FOUND AND RESIDUAL_HAVE_GL_HEADER)
    set(RESIDUAL_HAVE_CUDA_MEMORY ON)
  endif()
endif()
add_feature_info(CUDAMemory RESIDUAL_HAVE_CUDA_MEMORY
                 "frames from cudaupload and NVDEC; needs CUDA and gstreamer-cuda-1.0")
if(RESIDUAL_HAVE_CUDA_MEMORY)
  target_compile_definitions(PkgConfig::GST_CUDA INTERFACE GST_USE_UNSTABLE_API)
  target_include_directories(PkgConfig::GST_CUDA INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  target_sources(residual_elements PRIVATE memory/cuda_importer.cpp)
  target_link_libraries(residual_elements PRIVATE PkgConfig::GST_CUDA)
else()
  target_sources(residual_elements PRIVATE memory/cuda_absent.cpp)
endif()
set(RESIDUAL_HAVE_CUDA_MEMORY ${RESIDUAL_HAVE_CUDA_MEMORY} PARENT_SCOPE)

set(RESIDUAL_HAVE_NVMM OFF)
if(RESIDUAL_HAVE_CUDA AND RESIDUAL_NVMM)
  find_path(RESIDUAL_NVMM_INCLUDE_DIR nvbufsurface.h
            PATHS /usr/src/jetson_multimedia_api/include
                  /opt/nvidia/deepstream/deepstream/sources/includes)
  if(RESIDUAL_NVMM_INCLUDE_DIR)
    set(RESIDUAL_HAVE_NVMM ON)
  endif()
endif()
add_feature_info(NVMM RESIDUAL_HAVE_NVMM
                 "Jetson camera and decoder frames; needs CUDA and nvidia-l4t-jetson-multimedia-api")
if(RESIDUAL_HAVE_NVMM)
  target_sources(residual_plugin PRIVATE memory/nvmm_format.cpp memory/nvmm_importer.cpp
                                         memory/nvmm_registry.cpp)
  target_include_directories(residual_plugin SYSTEM PRIVATE ${RESIDUAL_NVMM_INCLUDE_DIR})
  file(STRINGS ${RESIDUAL_NVMM_INCLUDE_DIR}/nvbufsurface.h newer_formats REGEX YUV444_709_ER)
  if(NOT newer_formats) # As in DeepStream 6.3.
    set_property(SOURCE memory/nvmm_format.cpp PROPERTY COMPILE_DEFINITIONS RESIDUAL_NVMM_HAS_ONE_Y444)
  endif()
else()
  target_sources(residual_plugin PRIVATE memory/nvmm_absent.cpp)
endif()
