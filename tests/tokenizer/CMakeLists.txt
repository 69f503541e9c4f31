hamsafe_test(tokenizer hamsafe_tokenizer deps::mimetic)
target_sources(tokenizer_test PRIVATE ${PROJECT_SOURCE_DIR}/bench/mime/text_parts.cc)
