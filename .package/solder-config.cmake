# find_package(Solder) gives solder_add_rules(), the command as solder::command, and the libraries
# solder::solder, solder::json, solder::ggml, solder::cuda and solder::vulkan. Add -static to a
# library's name for its archive.

include("${CMAKE_CURRENT_LIST_DIR}/solder-rules.cmake")
if(TARGET solder::command)
    return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)

get_filename_component(_solder_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)

add_executable(solder::command IMPORTED)
set_target_properties(solder::command PROPERTIES IMPORTED_LOCATION "${_solder_prefix}/bin/solder")

# An optional library is there only if what it needs was, when Solder was built.
function(_solder_import name library)
    cmake_parse_arguments(PARSE_ARGV 2 needs "" "" "SHARED;STATIC")
    set(path "${_solder_prefix}/lib/${library}")
    if(NOT EXISTS "${path}.a")
        return()
    endif()
    add_library(solder::${name} SHARED IMPORTED)
    set_target_properties(solder::${name} PROPERTIES
        IMPORTED_LOCATION "${path}.so.@VERSION@"
        IMPORTED_SONAME "${library}.so.@SOVERSION@"
        INTERFACE_INCLUDE_DIRECTORIES "${_solder_prefix}/include"
        INTERFACE_LINK_LIBRARIES "${needs_SHARED}")
    add_library(solder::${name}-static STATIC IMPORTED)
    set_target_properties(solder::${name}-static PROPERTIES
        IMPORTED_LOCATION "${path}.a"
        INTERFACE_INCLUDE_DIRECTORIES "${_solder_prefix}/include"
        INTERFACE_LINK_LIBRARIES "${needs_STATIC}")
endfunction()

_solder_import(solder libsolder STATIC Threads::Threads m)
_solder_import(json libsolder-json SHARED solder::solder STATIC solder::solder-static jansson)
_solder_import(ggml libsolder-ggml SHARED solder::solder STATIC solder::solder-static)
_solder_import(cuda libsolder-cuda SHARED solder::solder STATIC solder::solder-static)
_solder_import(vulkan libsolder-vulkan SHARED solder::solder STATIC solder::solder-static vulkan)
unset(_solder_prefix)
