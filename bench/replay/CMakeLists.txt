add_executable(replay replay.cc)
hamsafe_configure(replay)
target_link_libraries(replay PRIVATE hamsafe_trainer)
