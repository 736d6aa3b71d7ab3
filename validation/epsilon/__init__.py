"""What `verify`'s test of a claimed ε finds: in known mechanisms, in peers, and in our release."""
