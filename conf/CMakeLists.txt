hamsafe_folder(conf deps::fmt deps::regex deps::yaml)
