# llama-cpp-python always builds the library behind llama.cpp's own programs, and never loads it.
# Not optimizing it saves minutes. ggml and libllama are built as they are for any user.
function(solder_hurry_unused_targets)
    foreach(target llama-common cpp-httplib)
        if(TARGET ${target})
            target_compile_options(${target} PRIVATE -O0)
        endif()
    endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL solder_hurry_unused_targets)
