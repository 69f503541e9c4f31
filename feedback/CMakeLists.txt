hamsafe_folder(feedback hamsafe_model hamsafe_tokenizer deps::fmt deps::xxhash)
