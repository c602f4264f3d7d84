"""What the tests share: the program, an agent, a collector, raw clients and records."""
