hamsafe_folder(tokenizer deps::icu deps::mimetic deps::psl deps::regex deps::xml2 deps::xxhash)
