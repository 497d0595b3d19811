"""The parts of scripts/make_stand_in.py. They share no code with the crate, so that they can test it."""
