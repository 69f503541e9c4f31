hamsafe_test(conf hamsafe_conf)
