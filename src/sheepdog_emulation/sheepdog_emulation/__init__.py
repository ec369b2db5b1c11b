"""All that pretends to be hardware: 3pis, radios and motion capture, with their faults."""
