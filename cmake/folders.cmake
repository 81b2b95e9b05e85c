# A file's name without its ending. Backups, lock files and copies have other characters in theirs.
set(FILE_STEM "[a-z0-9][a-z0-9_-]*")

function(warn_strictly target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla -Wcast-qual
    -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes -Wno-overlength-strings
    $<$<BOOL:${SCOPESHELF_STRICT}>:-Werror>)
endfunction()

# One static library for one folder, named after it. linux*.c and darwin*.c are for that system.
function(folder path)
  cmake_parse_arguments(ARG "" "" "USES" ${ARGN})
  get_filename_component(name ${path} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${path}/*.c)
  list(FILTER sources INCLUDE REGEX "/${FILE_STEM}\\.c$")
  list(FILTER sources EXCLUDE REGEX "/(main|${OTHER_SYSTEM}[a-z_]*)\\.c$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
  warn_strictly(${name})
endfunction()

function(generate_source target symbol script)
  cmake_parse_arguments(ARG "" "" "WITH;DEPENDS" ${ARGN})
  set(output ${PROJECT_BINARY_DIR}/generated/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/${script})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} ${ARG_WITH} -P ${script}
    DEPENDS ${script} ${ARG_DEPENDS} VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()

function(compile_catalogue target po symbol)
  generate_source(${target} ${symbol} catalogue.cmake
    WITH -DINPUT=${PROJECT_SOURCE_DIR}/${po} DEPENDS ${po})
endfunction()

# Embeds the files whose whole names below `path` match the regular expression `pattern`. Whatever
# else an editor, a merge or the Finder has left there is ignored.
function(embed_folder target path symbol pattern)
  set(folder ${PROJECT_SOURCE_DIR}/${path})
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  # In a CMake list, a lone bracket or a backslash would join a name to those after it.
  string(REGEX REPLACE "[][\\]" "?" names "${names}")
  list(FILTER names INCLUDE REGEX "^(${pattern})$")
  string(REPLACE ";" "," joined "${names}")
  list(TRANSFORM names PREPEND ${folder}/)
  generate_source(${target} ${symbol} embed.cmake
    WITH -DFOLDER=${folder} -DFILES=${joined} DEPENDS ${names})
endfunction()
