# CPack runs this on the staged tree. It links the private prefix into /usr, and works out the dependencies.

set(usr "${CPACK_TEMPORARY_DIRECTORY}/usr")
set(prefix "${usr}/lib/ascrig")

function(publish path)
    set(link "${usr}/${path}")
    if(ARGN)
        set(link "${usr}/${ARGN}")
    endif()
    get_filename_component(folder "${link}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    file(RELATIVE_PATH target "${folder}" "${prefix}/${path}")
    file(CREATE_LINK "${target}" "${link}" SYMBOLIC)
endfunction()

file(GLOB python RELATIVE "${prefix}" "${prefix}/lib/python3/dist-packages/*")
foreach(path bin/ascrig lib/cmake/ASC share/bash-completion/completions/ascrig
        share/fish/vendor_completions.d/ascrig.fish ${python})
    publish(${path})
endforeach()
publish(share/zsh/site-functions/_ascrig share/zsh/vendor-completions/_ascrig)

file(READ "${prefix}/share/doc/ascrig/LICENSE" licence)
file(READ "${prefix}/share/doc/ascrig/THIRD-PARTY-NOTICES" notices)
file(WRITE "${usr}/share/doc/ascrig/copyright" "${licence}\n${notices}")

# CPack's own search would make Open MPI a must. The ops libraries need nothing that libascrig does not.
set(work "${CPACK_TOPLEVEL_DIRECTORY}/shlibdeps")
file(WRITE "${work}/debian/control" "")
file(GLOB modules "${prefix}/lib/python3/dist-packages/ascrig/*.so")
execute_process(
    COMMAND dpkg-shlibdeps -O --ignore-missing-info "${prefix}/bin/ascrig" "${prefix}/lib/libascrig.so" ${modules}
    WORKING_DIRECTORY "${work}" OUTPUT_VARIABLE libraries ERROR_VARIABLE messages RESULT_VARIABLE status)
if(NOT status EQUAL 0 OR NOT libraries MATCHES "shlibs:Depends=([^\n]+)")
    message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${status}\n${messages}")
endif()
set(depends "${CMAKE_MATCH_1}" "g++ | clang" binutils ${CPACK_ASCRIG_PYTHON_DEPENDS})
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
