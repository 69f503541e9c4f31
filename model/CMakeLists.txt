hamsafe_folder(model hamsafe_tokenizer deps::fmt deps::xxhash)
