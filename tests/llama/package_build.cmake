# Read by CMake while pip builds llama-cpp-python. ggml is optimized as for any user, and so is
# libllama unless UNOPTIMIZED_LLAMA is in the environment, which suits tests but not benchmarks.
function(solder_adjust_targets)
    # The library behind llama.cpp's own programs is always built, and never loaded.
    set(empty "${CMAKE_BINARY_DIR}/empty.cpp")
    file(WRITE "${empty}" "")
    foreach(target llama-common cpp-httplib)
        if(TARGET ${target})
            set_target_properties(${target} PROPERTIES SOURCES "${empty}")
        endif()
    endforeach()

    if(TARGET llama AND DEFINED ENV{UNOPTIMIZED_LLAMA})
        target_compile_options(llama PRIVATE -O0)
    endif()

    # An older gcc may drop the stores that configure AMX's tiles (12.2 does), and ggml then dies
    # of an illegal instruction on a CPU that has them.
    if(TARGET ggml-cpu AND CMAKE_CXX_COMPILER_ID STREQUAL GNU
       AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14)
        target_compile_options(ggml-cpu PRIVATE -U__AMX_INT8__)
    endif()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL solder_adjust_targets)
