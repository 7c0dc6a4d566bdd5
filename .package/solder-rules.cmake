# solder_add_rules(TARGET RULES FILE-OR-FOLDER... [PREFIX NAME] [INCLUDE FOLDER...]
#                  [STANDALONE [WITH_GGML]] [OPTIONS OPTION...])
#
# Runs `solder gen` whenever a rule changes, and compiles the result into TARGET, whose sources can
# then include "NAME.h". Unless it is STANDALONE, link TARGET with one of Solder's libraries.

cmake_policy(VERSION 3.14...3.31)

# In a project that is all C++, CMake would pass over the generated files without a word.
if(NOT CMAKE_C_COMPILER_LOADED)
    enable_language(C)
endif()

# The files that `solder gen` may read: `use` looks beside a rule file, and in the INCLUDE folders.
function(_solder_rule_files result)
    set(files "")
    foreach(path IN LISTS ARGN)
        get_filename_component(path "${path}" ABSOLUTE)
        if(NOT IS_DIRECTORY "${path}")
            list(APPEND files "${path}")
            get_filename_component(path "${path}" DIRECTORY)
        endif()
        file(GLOB neighbors CONFIGURE_DEPENDS "${path}/*.solder")
        list(APPEND files ${neighbors})
    endforeach()
    set(${result} "${files}" PARENT_SCOPE)
endfunction()

function(solder_add_rules target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "STANDALONE;WITH_GGML" "PREFIX" "RULES;INCLUDE;OPTIONS")
    if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT DEFINED arg_RULES)
        message(FATAL_ERROR "usage: solder_add_rules(TARGET RULES FILE... [PREFIX NAME] ...)")
    endif()
    if(NOT DEFINED arg_PREFIX)
        set(arg_PREFIX fusion)
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/solder-generated/${target}")
    set(sources "${folder}/${arg_PREFIX}.c")
    set(options ${arg_OPTIONS})
    if(arg_STANDALONE)
        list(APPEND options --standalone)
    else()
        list(APPEND sources "${folder}/${arg_PREFIX}_kernels.c")
    endif()
    if(arg_WITH_GGML)
        list(APPEND options --with-ggml)
    endif()
    foreach(path IN LISTS arg_INCLUDE)
        list(APPEND options -I "${path}")
    endforeach()
    set(outputs ${sources} "${folder}/${arg_PREFIX}.h")

    # The list is a file too, so that removing a rule file counts as a change.
    _solder_rule_files(inputs ${arg_RULES} ${arg_INCLUDE})
    file(GENERATE OUTPUT "${folder}/${arg_PREFIX}.inputs" CONTENT "${inputs};${options}")

    # `solder gen` leaves an unchanged file's date alone, and make would then run it every time.
    add_custom_command(OUTPUT ${outputs}
        COMMAND solder::command gen ${arg_RULES} -o "${folder}" --prefix ${arg_PREFIX} ${options}
        COMMAND "${CMAKE_COMMAND}" -E touch ${outputs}
        DEPENDS solder::command ${inputs} "${folder}/${arg_PREFIX}.inputs"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Turning rules into ${arg_PREFIX}.c"
        VERBATIM)

    target_sources(${target} PRIVATE ${outputs})
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES m)
endfunction()
