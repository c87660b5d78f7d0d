residual_add_tests(core SOURCES format_test.cpp filter_test.cpp reference_test.cpp
                   LIBRARIES residual)
set(with_gpu "")
if(RESIDUAL_HAVE_CUDA)
  set(with_gpu GPU)
endif()
residual_add_tests(session ${with_gpu} SOURCES batch_session_test.cpp LIBRARIES residual)
residual_add_tests(cpu SOURCES boxes_test.cpp cpu_test.cpp evidence_test.cpp srm_test.cpp
                   LIBRARIES residual_objects)
if(RESIDUAL_HAVE_CUDA)
  residual_add_tests(cuda GPU LIBRARIES residual_objects
                     SOURCES cuda_boxes_test.cpp cuda_evidence_test.cpp cuda_exactness_test.cpp
                             cuda_plan_test.cpp cuda_queue_test.cpp cuda_srm_test.cpp
                             session_test.cpp)
endif()
