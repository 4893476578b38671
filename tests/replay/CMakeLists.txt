add_executable(replay replay.c networks.c ../support/letters.c ../support/profiles.c
               $<TARGET_OBJECTS:vkeinsum_objects>)
target_link_libraries(replay PRIVATE vkeinsum_objects)
add_test(NAME replay COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/repeats.sh $<TARGET_FILE:replay>
         ${CMAKE_CURRENT_SOURCE_DIR}/cases.txt)
