"""The mechanism of `private_distill`. Read `synthesis.py` first.

Only `curator.py` reads the records. The other modules see its noisy answers alone.
"""
