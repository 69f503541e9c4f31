hamsafe_folder(support hamsafe_trainer)
target_compile_definitions(hamsafe_support PRIVATE HAMSAFE_PROGRAM="${PROJECT_BINARY_DIR}/hamsafe")
