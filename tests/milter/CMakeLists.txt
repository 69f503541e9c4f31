hamsafe_test(milter hamsafe_milter)
