// The drive in docs/images/tracks.jpg.
drive("/Site/Rover", 0.5, 0);
wait(12);
drive("/Site/Rover", 0.5, 9);
wait(14);
drive("/Site/Rover", 0, 0);
follow("/Site/Rover", 11, 20, -28, false);
wait(1);
