hamsafe_folder(trainer hamsafe_feedback hamsafe_model hamsafe_tokenizer
               deps::iostreams deps::json deps::lbfgs deps::tbb)
