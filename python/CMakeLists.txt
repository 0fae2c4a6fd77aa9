# The Python package, which is put together in this folder of the build, and installed into a wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/xlmason)

file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
add_library(core MODULE ${core_sources})
target_include_directories(core SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(core PRIVATE Py_LIMITED_API=0x030A0000)
# Python's tables of slots hold functions as object pointers.
target_compile_options(core PRIVATE -Wno-pedantic)
target_link_libraries(core PRIVATE api)
target_link_options(core PRIVATE LINKER:-Bsymbolic)
set_target_properties(core PROPERTIES PREFIX "" OUTPUT_NAME _core SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package})

add_executable(write_methods write_methods.c)
target_link_libraries(write_methods PRIVATE engine)
add_custom_command(OUTPUT ${package}/_operations.py
  COMMAND write_methods ${package}/_operations.py DEPENDS write_methods)
add_custom_command(OUTPUT ${package}/xlmason
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:xlmason> ${package}/xlmason DEPENDS xlmason)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  xlmason/*.py xlmason/*.pyi xlmason/py.typed)
foreach(source IN LISTS sources)
  configure_file(${source} ${source} COPYONLY)
endforeach()
add_custom_target(python ALL DEPENDS core ${package}/_operations.py ${package}/xlmason)

if(NOT SKBUILD)
  return()
endif()
install(TARGETS core xlmason DESTINATION xlmason)
install(FILES ${sources} ${package}/_operations.py DESTINATION xlmason)

# auditwheel copies into a wheel only what is linked. So each library that is opened on first use
# gets an empty one that links to it, which src/base/library.c opens in its place.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int empty;\n")
foreach(name crypto curl gdk_pixbuf-2.0 gsf-1 icui18n icuuc microhttpd pangocairo-1.0 xml2)
  add_library(link_${name} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  target_link_libraries(link_${name} PRIVATE -Wl,--no-as-needed -l${name})
  target_link_directories(link_${name} PRIVATE ${LOADED_LIBRARY_DIRS} ${ENCRYPTION_LIBRARY_DIRS})
  set_target_properties(link_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  install(TARGETS link_${name} DESTINATION xlmason/xlmason-links)
endforeach()
