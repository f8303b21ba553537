"""A user's code: finding it, identifying it, sending it to a worker and naming its faults."""
