hamsafe_test(mail hamsafe_trainer)
