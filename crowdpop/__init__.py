"""When does recommending what is popular really work?"""
