hamsafe_test(trainer hamsafe_trainer)
