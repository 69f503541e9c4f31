find_library(LIBLINEAR_LIBRARY linear REQUIRED)
hamsafe_test(learners hamsafe_trainer ${LIBLINEAR_LIBRARY})
target_sources(learners_test PRIVATE ${PROJECT_SOURCE_DIR}/bench/papers/liblinear.cc)
