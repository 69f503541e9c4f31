hamsafe_add_folders()
