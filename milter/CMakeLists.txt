hamsafe_folder(milter hamsafe_conf hamsafe_feedback hamsafe_model hamsafe_tokenizer
               deps::milter deps::prometheus deps::regex deps::spdlog)
