# Adjusts the build of an interface package from outside: -DCMAKE_PROJECT_INCLUDE=this file.

# The ROS 2 wheels name the Python and NumPy headers of the machine that built them, and CMake
# refuses folders that do not exist. The package finds the local headers itself, so drop them.
function(sheepdog_drop_foreign_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    if(folders AND target MATCHES "__rosidl_generator_py$")
      list(FILTER folders EXCLUDE REGEX "^/opt/python/")
      set_target_properties(${target} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")
    endif()
  endforeach()
endfunction()

# The generated code spends its time in headers. Compile each library as one file where its
# sources allow that; those of C++ introspection would use templates before specialising them.
function(sheepdog_read_headers_once)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    if(target MATCHES "^${PROJECT_NAME}__rosidl_typesupport_introspection_cpp$")
      target_precompile_headers(${target} PRIVATE <algorithm> <array> <memory> <string> <vector>)
    elseif(target MATCHES "^${PROJECT_NAME}__rosidl_(generator_py|typesupport_(cpp|fastrtps_c.*))$")
      set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL sheepdog_drop_foreign_includes)
cmake_language(DEFER CALL sheepdog_read_headers_once)
