"""What the tests of real agent clients stand on: isolation, a scripted model and drivers."""
