# Compiles the sources of each folder as one file. Most of a file's time goes to the templates that its neighbours use
# too, so this takes a third of the time. The files of a folder must therefore not share a file-local name.
option(ASCRIG_UNITY "Compile each folder as one file" ON)

function(ascrig_unite target)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
        # Highway compiles a file once for each SIMD target. Each layer has names of its own for its operands.
        file(STRINGS ${source} simd REGEX "foreach_target")
        get_filename_component(folder ${source} DIRECTORY)
        file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
        if(NOT simd AND NOT folder MATCHES "^src/(api|exec)/layers$")
            string(MAKE_C_IDENTIFIER ${folder} group)
            set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASCRIG_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
