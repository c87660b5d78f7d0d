target_sources(residual_objects PRIVATE cuda/overloads.cpp)
if(RESIDUAL_HAVE_CUDA)
  target_sources(residual_objects PRIVATE
    cuda/box_sums.cpp
    cuda/context.cpp
    cuda/device.cpp
    cuda/driver.cpp
    cuda/egl_image.cpp
    cuda/evidence.cpp
    cuda/gpu.cpp
    cuda/history.cpp
    cuda/matrix_pass.cpp
    cuda/patch_kernel.cpp
    cuda/plan.cpp
    cuda/program.cpp
    cuda/results.cpp
    cuda/sets.cpp
    cuda/srm_pass.cpp
    cuda/stamped_words.cpp
    cuda/sums_pass.cpp
    cuda/transport.cpp
    cuda/uploads.cpp
    cuda/warnings.cpp)
  target_include_directories(residual_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  # With this many registers, as many blocks are resident as shared memory has room for.
  residual_embed_kernels(residual_objects cuda/kernels.cu residual_kernels_image -maxrregcount=96)
else()
  target_sources(residual_objects PRIVATE cuda/absent.cpp)
endif()
