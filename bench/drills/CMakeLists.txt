add_executable(numbered_mail numbered_mail.cc smtp_session.cc)
hamsafe_configure(numbered_mail)
target_link_libraries(numbered_mail PRIVATE hamsafe_model Threads::Threads)
