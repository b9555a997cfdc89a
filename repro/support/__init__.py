"""What any program needs: errors, files, text, progress, threads and the machine."""
