add_executable(generate_mail generate_mail.cc)
target_link_libraries(generate_mail PRIVATE hamsafe_model)

add_executable(milter_load milter_load.cc milter_session.cc)
target_link_libraries(milter_load PRIVATE hamsafe_model Threads::Threads)

add_executable(null_milter null_milter.cc)
target_link_libraries(null_milter PRIVATE deps::milter)
target_link_options(null_milter PRIVATE LINKER:--wrap=read)

foreach(program generate_mail milter_load null_milter)
  hamsafe_configure(${program})
endforeach()
