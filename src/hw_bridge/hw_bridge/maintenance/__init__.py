"""Work on robots while no launch is running: `doctor` and `calibrate`."""
